global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alert-rules.yml]

scrape_configs:
  - job_name: factionwatch
    authorization:
      credentials_file: /secrets/token/token
    static_configs:
      - targets: ["worker-1:6066", "worker-2:6066"]
