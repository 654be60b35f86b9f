apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "factionwatch.name" . }}
  labels: {{- include "factionwatch.labels" . | nindent 4 }}
data:
  campaign.toml: {{ required "Use --set-file campaign=campaign.toml." .Values.campaign | toJson }}
