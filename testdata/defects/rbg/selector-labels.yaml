settle: 1
description: 'the server keeps rejecting a child: StatefulSet.apps "serving-engine" is invalid: spec.selector: Invalid value: {"matchLabels":{"rolebasedgroup.workloads.x-k8s.io/group-unique-key":"615b43bc7864a0bd148bed9c53589336d19348f5","rolebasedgroup.workloads.x-k8s.io/name":"serving","rolebasedgroup.workloads.x-k8s.io/role":"engine","team":"gamma"}}: field is immutable'
operator: rbg
fails:
  property: valid
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: serving
        labels:
          team: search
      spec:
        roles:
          - name: engine
            template:
              spec:
                containers:
                  - name: engine
                    image: example.com/engine:1.0
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: serving
        labels:
          team: gamma
      spec:
        roles:
          - name: engine
            template:
              spec:
                containers:
                  - name: engine
                    image: example.com/engine:1.0
