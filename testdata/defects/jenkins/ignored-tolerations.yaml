settle: 1
description: 'an edit never reached Pod jenkins-plain: spec.tolerations[0].key is still "node.kubernetes.io/not-ready"'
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
          tolerations:
            - key: maintenance
