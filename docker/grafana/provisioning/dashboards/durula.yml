apiVersion: 1
providers:
  - name: Durula
    type: file
    options:
      path: /etc/grafana/dashboards
