settle: 1
description: Role sample-peer-discovery is missing, unlike after creating the same resources anew
steps:
  - apply:
      apiVersion: rabbitmq.com/v1beta1
      kind: RabbitmqCluster
      metadata:
        name: sample
      spec:
        override: {}
  - apply:
      apiVersion: rabbitmq.com/v1beta1
      kind: RabbitmqCluster
      metadata:
        name: sample
      spec:
        override:
          service:
            metadata:
              labels:
                app.kubernetes.io/part-of: gamma
