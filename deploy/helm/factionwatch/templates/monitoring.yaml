{{- if .Values.monitoring.enabled }}
{{- $name := include "factionwatch.name" . }}
{{- $job := include "factionwatch.job" . }}
{{- $labels := merge (include "factionwatch.labels" . | fromYaml) .Values.monitoring.labels }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  labels: {{ toJson $labels }}
spec:
  selector:
    matchLabels: {{- include "factionwatch.workers" . | nindent 6 }}
  endpoints:
    - port: http
      interval: 15s
      authorization:
        credentials: { name: {{ include "factionwatch.secret" . | quote }}, key: token }
      relabelings:
        - { action: replace, targetLabel: job, replacement: {{ quote $job }} }
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  labels: {{ toJson $labels }}
spec: {{- .Files.Get "files/alert-rules.yml" | replace `job="factionwatch"` (printf "job=%q" $job) | nindent 2 }}
---
# Grafana's sidecar finds it by its label. Grafana wants each uid and title to be unique.
{{- $dashboard := .Files.Get "files/grafana-dashboard.json" | replace `job=\"factionwatch\"` (printf `job=\"%s\"` $job) | fromJson }}
{{- $uid := printf "factionwatch-%s" (sha256sum $job | trunc 12) }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-grafana
  labels: {{ merge (dict "grafana_dashboard" "1") $labels | toJson }}
data:
  {{ $uid }}.json: {{ merge (dict "uid" $uid "title" $job) $dashboard | toJson | toJson }}
{{- end }}
