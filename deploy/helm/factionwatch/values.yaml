# No image is published: build deploy/Dockerfile and push it to your own registry.
image:
  repository: factionwatch
  tag: "" # The chart's appVersion by default.
  pullSecrets: [] # Such as [{name: registry}].

# HOST:PORT, or several with commas.
broker: kafka:9092

# The campaign file's text. Give your own with --set-file campaign=campaign.toml.
campaign: |
  name = "Trees"

  [factions.Oak]
  seeds = ["#voteoak"]

  [factions.Elm]
  seeds = ["#voteelm"]

# A Secret with `key` (the pseudonym key) and `token` (for the dashboard). Without one, both are
# made at install and kept. `helm template` and Argo CD see no cluster, and are refused without it.
existingSecret: ""

# For the workers and the collector: FACTIONWATCH_KAFKA_* settings, certificates, a model file.
env: []
volumes: []
volumeMounts: []

workers:
  replicas: 2 # More than the campaign's `partitions` would stand idle.
  recoverySeconds: 1800 # A worker that is not ready by then is restarted.
  storage: 10Gi
  storageClass: ""
  resources:
    requests: { cpu: "1", memory: 1Gi }
    limits: { memory: 4Gi }
  nodeSelector: {}
  tolerations: []

collector:
  source: "" # bluesky, mastodon or x. None runs by default.
  url: "" # Needed for mastodon.
  existingSecret: "" # With FACTIONWATCH_MASTODON_TOKEN or FACTIONWATCH_X_TOKEN.
  storage: 5Gi
  storageClass: ""
  resources:
    requests: { cpu: 250m, memory: 256Mi }
    limits: { memory: 1Gi }
  nodeSelector: {}
  tolerations: []

monitoring:
  enabled: false # A ServiceMonitor, alert rules and a Grafana dashboard. Needs Prometheus Operator.
  labels: {} # Those that your Prometheus selects, such as {release: kube-prometheus-stack}.
