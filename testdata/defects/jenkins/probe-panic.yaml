settle: 1
description: 'the operator panicked: runtime error: invalid memory address or nil pointer dereference'
operator: jenkins
fails:
  property: no-panic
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
              livenessProbe: {}
