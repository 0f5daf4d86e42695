settle: 1
description: 'the server keeps rejecting a child: Pod "sample-with-a-long-name-with-a-long-name-with-a-long-x-server-0" is invalid: metadata.labels: Invalid value: "sample-with-a-long-name-with-a-long-name-with-a-long-x-server-996b65f86": must be no more than 63 bytes'
steps:
  - apply:
      apiVersion: rabbitmq.com/v1beta1
      kind: RabbitmqCluster
      metadata:
        name: sample-with-a-long-name-with-a-long-name-with-a-long-x
      spec: {}
