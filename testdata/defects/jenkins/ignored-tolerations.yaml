settle: 1
description: 'an edit never reached Pod jenkins-plain: spec.hostAliases[0] is still unset'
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
        master: {}
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: plain
      spec:
        master:
          hostAliases:
            - ip: 192.0.2.11
