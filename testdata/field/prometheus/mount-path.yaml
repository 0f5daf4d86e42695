settle: 1
description: 'the server keeps rejecting a child: StatefulSet.apps "prom-agent-prometheus-agent" is invalid: spec.template.spec.containers[0].volumeMounts[3].mountPath: Invalid value: "/etc/prometheus/config_out": must be unique'
steps:
  - apply:
      apiVersion: monitoring.coreos.com/v1alpha1
      kind: PrometheusAgent
      metadata:
        name: prometheus-agent
      spec:
        volumeMounts:
          - name: prom-agent-prometheus-agent-db
            mountPath: /etc/prometheus/config_out
