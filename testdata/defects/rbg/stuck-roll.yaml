settle: 1
description: 'an edit never reached Pod cache-store-0: spec.initContainers[name=exporter].image is still "example.com/does-not-exist:1"'
operator: rbg
fails:
  property: fresh
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: cache
      spec:
        roles:
          - name: store
            template:
              spec:
                containers:
                  - name: store
                    image: example.com/store:1.0
                initContainers:
                  - name: exporter
                    image: example.com/does-not-exist:1
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: cache
      spec:
        roles:
          - name: store
            template:
              spec:
                containers:
                  - name: store
                    image: example.com/store:1.0
                initContainers:
                  - name: exporter
                    image: busybox:1.36
