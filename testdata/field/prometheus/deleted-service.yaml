settle: 1
description: Service alertmanager-operated is missing, unlike after the same steps without faults
steps:
  - apply:
      apiVersion: monitoring.coreos.com/v1
      kind: Alertmanager
      metadata:
        name: example
      spec: {}
  - fault:
      kind: remove
      resource: services
      name: alertmanager-operated
