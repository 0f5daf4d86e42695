settle: 1
description: each reconcile fails to create Service sample, which the operator has made already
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
