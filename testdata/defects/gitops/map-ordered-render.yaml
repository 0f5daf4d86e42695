settle: 1
description: a Pod of Deployment wiki-stand-in was replaced when the operator restarted, with no edit
operator: gitops
fails:
  property: converges
steps:
  - apply:
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata:
        name: wiki
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          helm:
            parameters:
              - name: cache.size
              - name: editor
          repoURL: https://charts.example.com
        syncPolicy:
          automated:
            prune: true
            selfHeal: true
