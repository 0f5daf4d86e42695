settle: 1
description: the operator deletes and recreates Pod jenkins-plain for ever
operator: jenkins
profiles: [sidecar-injector, registry-rewrite]
fails:
  property: converges
steps:
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: plain
      spec: {}
