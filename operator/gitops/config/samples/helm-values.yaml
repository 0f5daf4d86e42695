# No ConfigMap provides this chart, so a stand-in Deployment carries its values and parameters.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: wiki
  namespace: default
  finalizers:
    - resources-finalizer.argocd.argoproj.io
spec:
  project: default
  source:
    repoURL: https://charts.example.com
    chart: wiki
    targetRevision: 2.4.0
    helm:
      releaseName: wiki
      values: |
        title: Team notes
        search:
          enabled: true
      parameters:
        - name: locale
          value: en
        - name: theme
          value: dark
        - name: log.level
          value: info
        - name: cache.size
          value: "64"
        - name: editor
          value: markdown
  destination:
    server: https://kubernetes.default.svc
    namespace: default
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
      - CreateNamespace=true
