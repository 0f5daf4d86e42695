settle: 1
description: the operator deleted Pod jenkins-plain, which it leaves alone without faults
operator: jenkins
fails:
  property: recovers
steps:
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: plain
      spec: {}
  - fault:
      kind: stale-restart
      resource: jenkins
      count: 3
