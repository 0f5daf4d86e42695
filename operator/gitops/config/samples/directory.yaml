# An Application and the directory that it deploys. Editing the ConfigMap is a commit.
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-repository
  namespace: default
  annotations:
    gitops.settle.test/repoURL: https://git.example.com/shop.git
    gitops.settle.test/path: deploy
data:
  settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: shop-settings
    data:
      greeting: hello
  service.yaml: |
    apiVersion: v1
    kind: Service
    metadata:
      name: shop
    spec:
      selector:
        app: shop
      ports:
        - name: http
          port: 80
          targetPort: 8080
  deployment.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: shop
    spec:
      replicas: 1
      selector:
        matchLabels:
          app: shop
      template:
        metadata:
          labels:
            app: shop
        spec:
          containers:
            - name: web
              image: example.com/shop:1.0
              ports:
                - containerPort: 8080
              env:
                - name: CURRENCY
                  value: EUR
              envFrom:
                - configMapRef:
                    name: shop-settings
              resources:
                requests:
                  cpu: "0.1" # The server stores 100m.
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                capabilities:
                  drop: [ALL]
                seccompProfile:
                  type: RuntimeDefault
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: default
  finalizers:
    - resources-finalizer.argocd.argoproj.io
spec:
  project: default
  source:
    repoURL: https://git.example.com/shop.git
    path: deploy
  destination:
    server: https://kubernetes.default.svc
    namespace: default
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
