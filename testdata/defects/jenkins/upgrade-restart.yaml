settle: 1
description: Pod jenkins-plain was replaced when the operator was upgraded, with no edit
operator: jenkins
fails:
  property: upgrade
steps:
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: plain
      spec: {}
  - upgrade: true
