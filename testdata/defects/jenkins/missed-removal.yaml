settle: 1
description: 'an edit never reached Pod jenkins-plain: spec.nodeSelector["example.com/pool"] is still "beta"'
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
          nodeSelector:
            example.com/pool: beta
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: plain
      spec:
        master: {}
