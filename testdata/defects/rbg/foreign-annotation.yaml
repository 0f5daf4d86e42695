settle: 1
description: 'an edit never reached Pod serving-engine-0: spec.initContainers[name=sidecar] is still unset'
operator: rbg
profiles: [policy-labels]
fails:
  property: rollout
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: serving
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
      spec:
        roles:
          - name: engine
            template:
              spec:
                containers:
                  - name: engine
                    image: example.com/engine:1.0
                initContainers:
                  - name: sidecar
                    image: registry.example.com/tools/helper:1.1
