settle: 1
description: >-
  The operator was wrong. It gave a namespace its managed metadata only when it created it,
  so a later edit of that metadata ended unlike a new creation.
operator: gitops
steps:
  - apply:
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: notes}
      spec:
        destination: {namespace: staging, server: "https://kubernetes.default.svc"}
        project: default
        source: {chart: notes, repoURL: "https://charts.example.com", targetRevision: 1.0.0}
        syncPolicy:
          automated: {prune: true}
          syncOptions: [CreateNamespace=true]
  - patch:
      kind: Application
      name: notes
      merge: {spec: {syncPolicy: {managedNamespaceMetadata: {annotations: {example.com/note: alpha}}}}}
