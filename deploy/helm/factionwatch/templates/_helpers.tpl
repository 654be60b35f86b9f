{{/* Short enough that a pod's revision label, which adds to it, fits in 63 characters. */}}
{{- define "factionwatch.name" -}}
{{- $name := ternary .Release.Name (printf "%s-factionwatch" .Release.Name) (contains "factionwatch" .Release.Name) -}}
{{- $name | trunc 42 | trimSuffix "-" -}}
{{- end }}

{{- define "factionwatch.secret" -}}
{{- .Values.existingSecret | default (include "factionwatch.name" .) -}}
{{- end }}

{{/* Prometheus's job label, which keeps campaigns apart even under one release name. */}}
{{- define "factionwatch.job" -}}
{{ .Release.Namespace }}/{{ include "factionwatch.name" . }}
{{- end }}

{{- define "factionwatch.selector" -}}
app.kubernetes.io/name: factionwatch
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "factionwatch.workers" -}}
{{ include "factionwatch.selector" . }}
app.kubernetes.io/component: worker
{{- end }}

{{- define "factionwatch.labels" -}}
{{ include "factionwatch.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The rest take a list: the chart's root, and the values of the workers or the collector. */}}

{{- define "factionwatch.pod" -}}
{{- $root := first . }}{{ $own := last . -}}
automountServiceAccountToken: false
enableServiceLinks: false
imagePullSecrets: {{ toJson $root.Values.image.pullSecrets }}
nodeSelector: {{ toJson $own.nodeSelector }}
tolerations: {{ toJson $own.tolerations }}
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
volumes:
  - { name: campaign, configMap: { name: {{ include "factionwatch.name" $root }} } }
  - { name: tmp, emptyDir: {} }
  {{- range $root.Values.volumes }}
  - {{ toJson . }}
  {{- end }}
{{- end }}

{{/* Ends in the list of variables, for the caller to add to. */}}
{{- define "factionwatch.container" -}}
{{- $root := first . }}{{ $own := last . -}}
image: {{ printf "%s:%v" $root.Values.image.repository ($root.Values.image.tag | default $root.Chart.AppVersion) | quote }}
resources: {{ toJson $own.resources }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
volumeMounts:
  - { name: campaign, mountPath: /campaign }
  - { name: state, mountPath: /state }
  - { name: tmp, mountPath: /tmp }
  {{- range $root.Values.volumeMounts }}
  - {{ toJson . }}
  {{- end }}
env:
  - { name: FACTIONWATCH_BROKER, value: {{ required "Set broker to Kafka's HOST:PORT." $root.Values.broker | quote }} }
  {{- range $root.Values.env }}
  - {{ toJson . }}
  {{- end }}
{{- end }}

{{- define "factionwatch.claim" -}}
{{- $own := last . -}}
- metadata: { name: state }
  spec:
    accessModes: [ReadWriteOnce]
    resources: { requests: { storage: {{ $own.storage | quote }} } }
    {{- with $own.storageClass }}
    storageClassName: {{ quote . }}
    {{- end }}
{{- end }}
