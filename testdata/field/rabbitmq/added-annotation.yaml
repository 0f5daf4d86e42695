settle: 1
description: 'an edit never reached ConfigMap sample-plugins-conf: metadata.annotations["example.com/revision"] is still unset'
steps:
  - apply:
      apiVersion: rabbitmq.com/v1beta1
      kind: RabbitmqCluster
      metadata:
        name: sample
      spec: {}
  - apply:
      apiVersion: rabbitmq.com/v1beta1
      kind: RabbitmqCluster
      metadata:
        name: sample
        annotations:
          example.com/revision: gamma
      spec: {}
