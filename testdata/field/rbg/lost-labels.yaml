settle: 1
description: an update in place drops the labels that tell an instance its index
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha2
      kind: RoleBasedGroup
      metadata:
        name: web
      spec:
        roles:
          - name: front
            replicas: 1
            standalonePattern:
              template:
                spec:
                  containers:
                    - name: nginx
                      image: nginx:1.26
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha2
      kind: RoleBasedGroup
      metadata:
        name: web
      spec:
        roles:
          - name: front
            replicas: 1
            standalonePattern:
              template:
                spec:
                  containers:
                    - name: nginx
                      image: nginx:1.27
