settle: 1
description: Deployment notes-stand-in is left over, unlike after creating the same resources anew
operator: gitops
fails:
  property: fresh
steps:
  - apply:
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata:
        name: notes
      spec:
        destination:
          namespace: default
          server: https://kubernetes.default.svc
        project: default
        source:
          repoURL: https://charts.example.com
        syncPolicy:
          automated:
            prune: true
          syncOptions:
            - CreateNamespace=true
  - apply:
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata:
        name: notes
      spec:
        destination:
          namespace: staging
          server: https://kubernetes.default.svc
        project: default
        source:
          repoURL: https://charts.example.com
        syncPolicy:
          automated:
            prune: true
          syncOptions:
            - CreateNamespace=true
