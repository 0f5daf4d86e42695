settle: 1
description: 'the server keeps rejecting a child: Deployment.apps "Team_Notes-stand-in" is invalid: metadata.name: Invalid value: "Team_Notes-stand-in": a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, ''-'' or ''.'', and must start and end with an alphanumeric character (e.g. ''example.com'', regex used for validation is ''[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*'')'
operator: gitops
fails:
  property: valid
steps:
  - apply:
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata:
        name: notes
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          helm:
            releaseName: Team_Notes
          repoURL: https://charts.example.com
        syncPolicy:
          automated: {}
          retry:
            limit: -1
