settle: 1
description: Deployment shop-stand-in is missing, unlike after the same steps without faults
operator: gitops
fails:
  property: recovers
steps:
  - fault:
      kind: api-error
      resource: configmaps
      for: 20m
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
          repoURL: https://git.example.com/shop.git
        syncPolicy:
          automated:
            prune: true
