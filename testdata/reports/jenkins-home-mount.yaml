settle: 1
description: >-
  The home volume is mounted in both containers. The operator mounts it in the
  master as well, so the server rejects the Pod.
operator: jenkins
fails: {property: valid, field: mountPath}
steps:
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata: {name: ci}
      spec:
        master:
          containers:
            - name: jenkins-master
              volumeMounts: [{name: jenkins-home, mountPath: /var/lib/jenkins}]
            - name: backup
              image: example.com/backup:1.0
              volumeMounts: [{name: jenkins-home, mountPath: /var/lib/jenkins}]
