settle: 1
description: 'an edit never reached Pod serving-engine-0: spec.containers[name=engine].image is still "example.com/engine:1.0"'
operator: rbg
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
                    startupProbe:
                      exec:
                        command:
                          - "true"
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
                    image: example.com/engine:1.2
                    startupProbe:
                      exec:
                        command:
                          - "true"
