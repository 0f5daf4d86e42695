settle: 1
description: 'the server keeps rejecting a child: StatefulSet.apps "cache-store" is invalid: spec.selector: Invalid value: {"matchLabels":{"example.com/owner":"delta","rolebasedgroup.workloads.x-k8s.io/group-unique-key":"6760cbb5d7d619550da7af3a8d2070836ccbe86e","rolebasedgroup.workloads.x-k8s.io/name":"cache","rolebasedgroup.workloads.x-k8s.io/role":"store"}}: field is immutable'
operator: rbg
fails:
  property: valid
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: cache
        labels:
          example.com/owner: gamma
      spec:
        roles:
          - name: store
            template:
              spec:
                containers:
                  - name: store
                    image: example.com/store:1.0
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: cache
        labels:
          example.com/owner: delta
      spec:
        roles:
          - name: store
            template:
              spec:
                containers:
                  - name: store
                    image: example.com/store:1.0
