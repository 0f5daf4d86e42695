settle: 1
description: 'an edit never reached Pod pool-worker-0: spec.containers[name=worker].startupProbe.periodSeconds is still 5'
operator: rbg
fails:
  property: rollout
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
                    startupProbe:
                      periodSeconds: 5
                      tcpSocket:
                        port: 8080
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
                    startupProbe:
                      tcpSocket:
                        port: 8080
