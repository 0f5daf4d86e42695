settle: 1
description: ConfigMap shop-settings is missing, unlike after the same steps without faults
operator: gitops
fails:
  property: recovers
steps:
  - fault:
      kind: api-error
      resource: configmaps
      for: 20m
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
