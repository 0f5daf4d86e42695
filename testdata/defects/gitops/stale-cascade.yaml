settle: 1
description: Deployment notes-stand-in is missing, unlike after the same steps without faults
operator: gitops
fails:
  property: recovers
steps:
  - apply:
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata:
        name: notes
        finalizers:
          - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          repoURL: https://charts.example.com
        syncPolicy:
          automated:
            prune: true
  - delete:
      kind: Application
      name: notes
  - apply:
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata:
        name: notes
        finalizers:
          - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          repoURL: https://charts.example.com
        syncPolicy:
          automated:
            prune: true
  - fault:
      kind: stale-restart
      resource: applications
      count: 6
