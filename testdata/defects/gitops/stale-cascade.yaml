settle: 1
description: ConfigMap shop-settings is missing, unlike after the same steps without faults
operator: gitops
fails:
  property: recovers
steps:
  - apply:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: shop-repository
        annotations:
          gitops.settle.test/path: deploy
          gitops.settle.test/repoURL: https://git.example.com/shop.git
      data:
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
        settings.yaml: |
          apiVersion: v1
          kind: ConfigMap
          metadata:
            name: shop-settings
          data:
            greeting: hello
  - apply:
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata:
        name: shop
        finalizers:
          - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: deploy
          repoURL: https://git.example.com/shop.git
        syncPolicy:
          automated:
            prune: true
  - delete:
      kind: Application
      name: shop
  - apply:
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata:
        name: shop
        finalizers:
          - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: deploy
          repoURL: https://git.example.com/shop.git
        syncPolicy:
          automated:
            prune: true
  - fault:
      kind: stale-restart
      resource: applications
      count: 6
