settle: 1
description: 'an edit never reached Pod jenkins-plain: spec.hostAliases[0].hostnames[0] is still "cache.example.com"'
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
          hostAliases:
            - hostnames:
                - cache.example.com
              ip: 192.0.2.10
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: plain
      spec:
        master:
          hostAliases:
            - hostnames:
                - db.example.com
              ip: 192.0.2.10
