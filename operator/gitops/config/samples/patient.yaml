# Leaves drift alone, and retries a failing sync for as long as it takes.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: notes
  namespace: default
  finalizers:
    - resources-finalizer.argocd.argoproj.io
spec:
  project: default
  source:
    repoURL: https://charts.example.com
    chart: notes
    targetRevision: 1.0.0
    helm:
      releaseName: notes
  destination:
    server: https://kubernetes.default.svc
    namespace: default
  syncPolicy:
    automated:
      prune: true
    retry:
      limit: -1
    syncOptions:
      - CreateNamespace=true
