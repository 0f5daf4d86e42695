settle: 1
description: the operator deletes and recreates Pod jenkins-example for ever
steps:
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: example
      spec:
        configurationAsCode:
          configurations: []
          secret:
            name: ""
        groovyScripts:
          configurations: []
          secret:
            name: ""
        jenkinsAPISettings:
          authorizationStrategy: createUser
        master:
          disableCSRFProtection: false
          labels:
            jenkins-cr: gamma
