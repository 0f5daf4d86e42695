settle: 1
description: 'an edit never reached StatefulSet prometheus-persisted: metadata.labels.prometheus-name is still "delta"'
steps:
  - apply:
      apiVersion: monitoring.coreos.com/v1
      kind: Prometheus
      metadata:
        name: persisted
        labels:
          prometheus-name: delta
      spec: {}
  - apply:
      apiVersion: monitoring.coreos.com/v1
      kind: Prometheus
      metadata:
        name: persisted
      spec: {}
