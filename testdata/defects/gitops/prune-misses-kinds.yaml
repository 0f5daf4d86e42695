settle: 1
description: ConfigMap shop-settings is left over, unlike after creating the same resources anew
operator: gitops
fails:
  property: fresh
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
  - apply:
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata:
        name: shop
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: deploy
          repoURL: https://git.example.com/shop.git
        sources:
          - repoURL: https://a.example.com/app
        syncPolicy:
          automated:
            prune: true
