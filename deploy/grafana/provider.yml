apiVersion: 1
providers:
  - name: factionwatch
    type: file
    options:
      path: /etc/grafana/dashboards
