settle: 1
description: >-
  Listing CRDs times out for longer than the retries of a sync last. When the
  server is well again, the edit is never applied.
operator: gitops
fails: {property: recovers}
steps:
  - apply:
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: orders}
      spec:
        project: default
        destination: {server: "https://kubernetes.default.svc", namespace: default}
        source:
          repoURL: https://charts.example.com
          chart: orders
          targetRevision: 1.0.0
          helm: {values: "env: {COLOUR: blue}"}
        syncPolicy:
          automated: {prune: true, selfHeal: true}
  - fault: {kind: api-error, verb: list, resource: customresourcedefinitions, error: timeout, for: 20m}
  - patch:
      kind: Application
      name: orders
      set:
        spec.source.helm.values: "env: {COLOUR: blue, SIZE: large}"
