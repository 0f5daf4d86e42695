settle: 1
operator: gitops
steps:
  - apply:
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata:
        name: mailer
        namespace: apps
      spec:
        destination:
          namespace: mail
          server: https://kubernetes.default.svc
        project: default
        source:
          chart: mailer
          helm:
            values: |
              password: redacted0001
          repoURL: https://charts.example.com
          targetRevision: 1.8.0
      status:
        health:
          status: Missing
        operationState:
          operation:
            sync:
              revision: 1.8.0
          phase: Failed
          startedAt: "2025-03-01T08:01:00Z"
          syncResult:
            revision: 1.8.0
            source:
              chart: mailer
              helm:
                values: |
                  password: redacted0001
              repoURL: https://charts.example.com
              targetRevision: 1.8.0
