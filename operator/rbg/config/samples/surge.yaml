apiVersion: workloads.x-k8s.io/v1alpha1
kind: RoleBasedGroup
metadata:
  name: pool
spec:
  roles:
    - name: worker
      replicas: 2
      rolloutStrategy:
        rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
      template:
        metadata:
          labels:
            tier: batch
        spec:
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: worker
              image: example.com/worker:1.0
              readinessProbe:
                tcpSocket: {port: 9000}
                timeoutSeconds: 1
                periodSeconds: 10
                successThreshold: 1
                failureThreshold: 3
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
