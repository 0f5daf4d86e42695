apiVersion: workloads.x-k8s.io/v1alpha1
kind: RoleBasedGroup
metadata:
  name: cache
spec:
  roles:
    - name: store
      replicas: 1
      template:
        spec:
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: store
              image: example.com/store:1.0
              env:
                - {name: DATA, value: /data}
                - {name: JOURNAL, value: $(DATA)/journal}
              resources:
                requests: {cpu: 500m, memory: 64Mi}
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: cache-store
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: cache-store}
  maxReplicas: 5
