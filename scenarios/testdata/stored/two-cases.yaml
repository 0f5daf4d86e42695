settle: 1
description: Case 1 of 2
operator: rbg
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: speech
      spec:
        roles:
          - name: decoder
            replicas: 2
            template:
              spec:
                containers:
                  - name: decoder
                    image: example.com/decoder:7
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: speech
      spec:
        roles:
          - name: decoder
            replicas: 2
            template:
              spec:
                containers:
                  - name: decoder
                    image: example.com/decoder:8
---
settle: 1
description: Case 2 of 2
operator: rbg
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: speech
      spec:
        roles:
          - name: decoder
            template:
              spec:
                containers:
                  - name: decoder
                    image: example.com/decoder:7
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: speech
      spec:
        roles:
          - name: decoder
            template:
              spec:
                containers:
                  - name: decoder
                    image: example.com/decoder:7
                    securityContext:
                      runAsUser: 1000
