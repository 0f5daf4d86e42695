settle: 1
description: 'Application shop is never deleted: it keeps the finalizers [resources-finalizer.argocd.argoproj.io]'
operator: gitops
fails:
  property: cleans-up
steps:
  - apply:
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata:
        name: shop
        namespace: team-a
        finalizers:
          - resources-finalizer.argocd.argoproj.io
      spec:
        destination: {}
        project: default
  - delete:
      kind: Namespace
      name: team-a
