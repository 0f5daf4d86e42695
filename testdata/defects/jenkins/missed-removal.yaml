settle: 1
description: 'an edit never reached Pod jenkins-plain: metadata.annotations["example.com/note"] is still "beta"'
operator: jenkins
fails:
  property: rollout
steps:
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: plain
      spec:
        master:
          annotations:
            example.com/note: beta
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: plain
      spec:
        master: {}
