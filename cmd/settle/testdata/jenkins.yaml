apiVersion: jenkins.io/v1alpha2
kind: Jenkins
metadata:
  name: small
spec:
  master:
    containers:
      - name: jenkins-master
        image: jenkins/jenkins:2.500
        imagePullPolicy: IfNotPresent
