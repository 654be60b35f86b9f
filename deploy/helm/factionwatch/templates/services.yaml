# The dashboard and API, from any worker that is ready.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "factionwatch.name" . }}
  labels: {{- include "factionwatch.labels" . | nindent 4 }}
spec:
  selector: {{- include "factionwatch.workers" . | nindent 4 }}
  ports:
    - { name: http, port: 6066, targetPort: http }
---
# Every worker, ready or not. Prometheus scrapes this Service alone, and so each worker once.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "factionwatch.name" . }}-workers
  labels: {{- include "factionwatch.workers" . | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "factionwatch.workers" . | nindent 4 }}
  ports:
    - { name: http, port: 6066, targetPort: http }
