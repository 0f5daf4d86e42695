settle: 1
description: 'the server keeps rejecting a child: StatefulSet.apps "pool-worker" is invalid: spec.selector: Invalid value: {"matchLabels":{"rolebasedgroup.workloads.x-k8s.io/group-unique-key":"7c912af1281f29b1b7b203c22fe40fe00ff3ec4f","rolebasedgroup.workloads.x-k8s.io/name":"pool","rolebasedgroup.workloads.x-k8s.io/role":"worker","team":"alpha"}}: field is immutable'
operator: rbg
fails:
  property: valid
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: pool
      spec:
        roles:
          - name: worker
            template:
              spec:
                containers:
                  - name: worker
                    image: example.com/worker:1.0
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: pool
        labels:
          team: alpha
      spec:
        roles:
          - name: worker
            template:
              spec:
                containers:
                  - name: worker
                    image: example.com/worker:1.0
