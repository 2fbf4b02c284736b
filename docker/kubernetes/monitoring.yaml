# Needs the Prometheus Operator.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: durula
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: durula}
  # The alerts and the dashboard expect the job name `durula`.
  jobLabel: app.kubernetes.io/name
  podMetricsEndpoints:
    - {port: metrics, interval: 15s}
