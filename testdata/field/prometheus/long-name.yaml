settle: 1
description: 'the server keeps rejecting a child: Pod "alertmanager-example-with-a-long-name-with-a-long-name-wx-0" is invalid: metadata.labels: Invalid value: "alertmanager-example-with-a-long-name-with-a-long-name-wx-79cdc46685": must be no more than 63 bytes'
steps:
  - apply:
      apiVersion: monitoring.coreos.com/v1
      kind: Alertmanager
      metadata:
        name: example-with-a-long-name-with-a-long-name-wx
      spec: {}
