apiVersion: apps/v1
kind: Deployment
metadata: {name: manager}
spec:
  selector:
    matchLabels: {app: manager}
  template:
    metadata:
      labels: {app: manager}
    spec:
      serviceAccountName: manager
      containers:
        - name: manager
          image: manager:latest
          command: [/manager]
          args: [--leader-elect, --cert-dir=/certs, --registry-file=$(SETTINGS)/registry]
          env: [{name: SETTINGS, value: /etc/beacon}]
          volumeMounts:
            - {name: certs, mountPath: /certs}
            - {name: settings, mountPath: /etc/beacon}
      volumes:
        - {name: certs, secret: {secretName: webhook-certificate}}
        - {name: settings, configMap: {name: settings}}
