settle: 1
description: 'the server keeps rejecting a child: Pod "jenkins-example" is invalid: spec.containers[0].volumeMounts[4].mountPath: Invalid value: "/var/jenkins/init-configuration": must be unique'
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
          containers:
            - name: jenkins-master
              image: jenkins/jenkins:2.319.1-lts-alpine
              imagePullPolicy: Always
              resources: {}
              volumeMounts:
                - name: extra-config
                  mountPath: /var/jenkins/init-configuration
          disableCSRFProtection: false
          volumes:
            - name: extra-config
