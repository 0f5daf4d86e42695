apiVersion: workloads.x-k8s.io/v1alpha1
kind: RoleBasedGroup
metadata:
  name: serving
  labels:
    team: search
spec:
  roles:
    - name: engine
      replicas: 1
      servicePorts:
        - {name: http, port: 8000}
      template:
        spec:
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: engine
              image: example.com/engine:1.0
              ports:
                - {name: http, containerPort: 8000}
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
    - name: router
      replicas: 1
      dependencies: [engine]
      workload: {apiVersion: apps/v1, kind: Deployment}
      template:
        spec:
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: router
              image: example.com/router:1.0
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
