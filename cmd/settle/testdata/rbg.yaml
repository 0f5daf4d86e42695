apiVersion: workloads.x-k8s.io/v1alpha1
kind: RoleBasedGroup
metadata:
  name: small
spec:
  roles:
    - name: web
      replicas: 1
      template:
        spec:
          containers:
            - name: web
              image: nginx:1.27
