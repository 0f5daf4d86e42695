# Leaves the operator nothing to default in its containers.
apiVersion: jenkins.io/v1alpha2
kind: Jenkins
metadata:
  name: builds
spec:
  master:
    labels:
      team: release
    annotations:
      example.com/owner: release
    tolerations:
      - {key: builds, operator: Exists, effect: NoSchedule}
    securityContext:
      runAsNonRoot: true
      seccompProfile: {type: RuntimeDefault}
    volumes:
      - name: archive
        emptyDir: {}
    containers:
      - name: jenkins-master
        image: example.com/jenkins:2.0
        imagePullPolicy: IfNotPresent
        command: [bash, -c, /var/jenkins/scripts/init.sh && exec jenkins.sh]
        env:
          - name: JAVA_OPTS
            value: -Djenkins.install.runSetupWizard=false -Djava.awt.headless=true
        resources:
          requests: {cpu: 500m, memory: 512Mi}
          limits: {cpu: "1", memory: 1Gi}
        readinessProbe:
          httpGet: {path: /login, port: http, scheme: HTTP}
          timeoutSeconds: 1
          periodSeconds: 10
          successThreshold: 1
          failureThreshold: 3
        livenessProbe:
          httpGet: {path: /login, port: http, scheme: HTTP}
          timeoutSeconds: 5
          periodSeconds: 10
          successThreshold: 1
          failureThreshold: 12
        volumeMounts:
          - {name: archive, mountPath: /archive}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
      - name: backup
        image: example.com/backup:1.0
        imagePullPolicy: IfNotPresent
        resources:
          requests: {cpu: 100m, memory: 64Mi}
        volumeMounts:
          - {name: jenkins-home, mountPath: /var/lib/jenkins}
          - {name: archive, mountPath: /archive}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
  roles:
    - {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
