# The operator's own samples leave images and volumes to its defaults. This one is a valid Pod as it stands.
apiVersion: jenkins.io/v1alpha2
kind: Jenkins
metadata:
  name: builds
spec:
  master:
    volumes:
      - {name: cache, emptyDir: {}}
    containers:
      - name: jenkins-master
        image: example.com/jenkins:2.0
        volumeMounts:
          - {name: cache, mountPath: /cache}
