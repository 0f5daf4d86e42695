settle: 1
description: the same inputs give spec.template.spec.containers[name=stand-in].env[name=HELM_PARAMETERS].value in different orders
operator: gitops
fails:
  property: deterministic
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
                value: "64"
              - name: editor
            releaseName: wiki
          repoURL: https://charts.example.com
        syncPolicy:
          automated:
            selfHeal: true
