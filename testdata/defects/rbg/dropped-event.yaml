settle: 1
description: 'an edit never reached Pod cache-delta-0: spec.containers[name=store].securityContext.windowsOptions.runAsUserName is still unset'
operator: rbg
fails:
  property: rollout
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: cache
      spec:
        roles:
          - name: delta
            template:
              spec:
                containers:
                  - name: store
                    image: example.com/store:1.0
                    securityContext: {}
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: cache
      spec:
        roles:
          - name: delta
            template:
              spec:
                containers:
                  - name: store
                    image: example.com/store:1.0
                    securityContext:
                      windowsOptions:
                        runAsUserName: omega
