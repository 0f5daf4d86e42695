apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: webhook}
webhooks:
  - name: beacons.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: beacon-webhook, namespace: beacon-system, path: /validate}
    rules: [{apiGroups: [example.com], apiVersions: [v1], resources: [beacons], operations: [CREATE, UPDATE]}]
