settle: 1
description: 'the server keeps rejecting a child: Pod "jenkins-plain" is invalid: spec.containers[0].volumeMounts[4].mountPath: Invalid value: "/var/jenkins/init-configuration": must be unique'
operator: jenkins
fails:
  property: valid
steps:
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: plain
      spec:
        master:
          containers:
            - name: jenkins-master
              volumeMounts:
                - name: init-configuration
                  mountPath: /var/jenkins/init-configuration
