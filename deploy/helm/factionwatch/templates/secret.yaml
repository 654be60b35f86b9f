{{- if not .Values.existingSecret }}
{{- $old := (lookup "v1" "Secret" .Release.Namespace (include "factionwatch.secret" .)).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "factionwatch.secret" . }}
  labels: {{- include "factionwatch.labels" . | nindent 4 }}
  annotations:
    # Workers with another key refuse the state that Kafka holds.
    helm.sh/resource-policy: keep
data:
  key: {{ $old.key | default (randAlphaNum 48 | b64enc) | quote }}
  token: {{ $old.token | default (randAlphaNum 32 | b64enc) | quote }}
{{- end }}
