# An Application as the server returns it after its automated sync has used up its retries.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: mailer, namespace: default}
spec:
  project: default
  source: &source
    repoURL: https://charts.example.com
    chart: mailer
    targetRevision: 1.8.0
    helm: {values: "queue: {size: 4}"}
  destination: &destination {server: "https://kubernetes.default.svc", namespace: default}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]
status:
  sync:
    status: OutOfSync
    revision: 1.8.0
    comparedTo: {source: *source, destination: *destination}
  health: {status: Missing}
  operationState:
    phase: Failed
    message: the server was unavailable
    retryCount: 5
    startedAt: "1999-12-31T22:00:00Z"
    finishedAt: "1999-12-31T22:05:00Z"
    operation:
      initiatedBy: {automated: true}
      retry: {limit: 5}
      sync: {revision: 1.8.0, prune: true}
    syncResult: {revision: 1.8.0, source: *source}
