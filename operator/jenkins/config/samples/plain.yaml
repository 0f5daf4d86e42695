apiVersion: jenkins.io/v1alpha2
kind: Jenkins
metadata:
  name: plain
spec:
  master:
    securityContext:
      runAsNonRoot: true
      seccompProfile: {type: RuntimeDefault}
    containers:
      - name: jenkins-master
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
