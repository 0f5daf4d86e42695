settle: 1
description: 'an edit never reached Service sample: spec.sessionAffinity is still "ClientIP"'
steps:
  - apply:
      apiVersion: rabbitmq.com/v1beta1
      kind: RabbitmqCluster
      metadata:
        name: sample
      spec:
        override:
          service:
            spec:
              sessionAffinity: ClientIP
  - apply:
      apiVersion: rabbitmq.com/v1beta1
      kind: RabbitmqCluster
      metadata:
        name: sample
      spec:
        override:
          service:
            spec: {}
