{{- $name := include "factionwatch.name" . }}
{{- $part := list . .Values.workers }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "factionwatch.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.workers.replicas }}
  serviceName: {{ $name }}-workers
  # One at a time, the first would restore every partition, only to hand most of them on.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "factionwatch.workers" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "factionwatch.workers" . | nindent 8 }}
      annotations:
        checksum/campaign: {{ sha256sum .Values.campaign | quote }}
    spec:
      {{- include "factionwatch.pod" $part | nindent 6 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "factionwatch.workers" . | nindent 14 }}
      containers:
        - name: worker
          args: [worker, --campaign=/campaign/campaign.toml, --state=/state, --host=0.0.0.0, --port=6066]
          {{- include "factionwatch.container" $part | nindent 10 }}
            - name: FACTIONWATCH_KEY
              valueFrom: { secretKeyRef: { name: {{ include "factionwatch.secret" . | quote }}, key: key } }
            - name: FACTIONWATCH_TOKEN
              valueFrom: { secretKeyRef: { name: {{ include "factionwatch.secret" . | quote }}, key: token } }
          ports:
            - { name: http, containerPort: 6066 }
          startupProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: {{ div .Values.workers.recoverySeconds 5 | max 1 }}
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          # A worker waits for Kafka without serving, so a short outage must not count as a hang.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
  volumeClaimTemplates: {{- include "factionwatch.claim" $part | nindent 4 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels: {{- include "factionwatch.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "factionwatch.workers" . | nindent 6 }}
