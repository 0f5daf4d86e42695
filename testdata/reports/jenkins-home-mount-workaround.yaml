settle: 1
description: Only the sidecar mounts the home volume.
operator: jenkins
steps:
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata: {name: ci}
      spec:
        master:
          containers:
            - name: jenkins-master
            - name: backup
              image: example.com/backup:1.0
              volumeMounts: [{name: jenkins-home, mountPath: /var/lib/jenkins}]
