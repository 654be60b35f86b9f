{{- with .Values.collector }}
{{- if .source }}
{{- if not (has .source (list "bluesky" "mastodon" "x")) }}
{{- fail "Set collector.source to bluesky, mastodon or x." }}
{{- else if and (eq .source "mastodon") (not .url) }}
{{- fail "Set collector.url to the Mastodon server." }}
{{- else if and (ne .source "bluesky") (not .existingSecret) }}
{{- fail (printf "Set collector.existingSecret to a Secret with FACTIONWATCH_%s_TOKEN." (upper .source)) }}
{{- end }}
{{- $part := list $ . }}
{{- $name := printf "%s-collector" (include "factionwatch.name" $) }}
{{- $installed := lookup "apps/v1" "StatefulSet" $.Release.Namespace $name }}
# A StatefulSet, so that its cursor is kept and two never run at once.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "factionwatch.labels" $ | nindent 4 }}
spec:
  replicas: 1
  serviceName: {{ $name }}
  # Under the default policy, a pod that never started is never replaced, even by the upgrade that
  # mends it. Kubernetes refuses to change the policy of a StatefulSet that exists.
  podManagementPolicy: {{ dig "spec" "podManagementPolicy" "Parallel" $installed }}
  selector:
    matchLabels:
      {{- include "factionwatch.selector" $ | nindent 6 }}
      app.kubernetes.io/component: collector
  template:
    metadata:
      labels:
        {{- include "factionwatch.selector" $ | nindent 8 }}
        app.kubernetes.io/component: collector
      annotations:
        checksum/campaign: {{ sha256sum $.Values.campaign | quote }}
    spec:
      {{- include "factionwatch.pod" $part | nindent 6 }}
      containers:
        - name: collector
          args:
            - collect
            - {{ .source }}
            - --campaign=/campaign/campaign.toml
            - --state=/state
            {{- with .url }}
            - {{ printf "--url=%s" . | quote }}
            {{- end }}
          {{- include "factionwatch.container" $part | nindent 10 }}
          {{- with .existingSecret }}
          envFrom:
            - secretRef: { name: {{ quote . }} }
          {{- end }}
  volumeClaimTemplates: {{- include "factionwatch.claim" $part | nindent 4 }}
{{- end }}
{{- end }}
