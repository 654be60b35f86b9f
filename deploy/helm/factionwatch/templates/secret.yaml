{{- if not .Values.existingSecret }}
{{- $name := include "factionwatch.name" . }}
{{- $namespace := .Release.Namespace }}
{{- $old := (lookup "v1" "Secret" $namespace $name).data | default dict }}
{{- /* A new key would strand the stored posts, so make one only where none can have been in use. */}}
{{- if not $old.key }}
{{- /* A cluster answers with a list, even an empty one. Without a cluster, lookup gives nothing. */}}
{{- if not (lookup "v1" "Secret" $namespace "") }}
{{- fail "Set existingSecret to a Secret with `key` and `token`. Rendering without a cluster, as `helm template` and Argo CD do, would make a new pseudonym key each time." }}
{{- else if or (lookup "apps/v1" "StatefulSet" $namespace $name) (lookup "v1" "PersistentVolumeClaim" $namespace (printf "state-%s-0" $name)) }}
{{- fail (printf "Workers have run here, but the Secret %s with their pseudonym key is missing. Restore it, or set existingSecret to the Secret that holds the key." $name) }}
{{- end }}
{{- end }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "factionwatch.labels" . | nindent 4 }}
  annotations:
    # Workers with another key refuse the state that Kafka holds.
    helm.sh/resource-policy: keep
data:
  key: {{ $old.key | default (randAlphaNum 48 | b64enc) | quote }}
  token: {{ $old.token | default (randAlphaNum 32 | b64enc) | quote }}
{{- end }}
