{{- if eq .Values.mode "watch" }}
apiVersion: apps/v1
kind: Deployment
{{ include "nrt-gc.metadata" (dict "root" . "namespace" .Release.Namespace) }}
spec:
  replicas: {{ int64 .Values.replicas }}
  {{- if .Values.hostNetwork }}
  # A new Pod cannot have the node's port until the old one has gone.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  {{- end }}
  selector:
    matchLabels: {{- include "nrt-gc.selector" . | nindent 6 }}
  template: {{- include "nrt-gc.pod" . | nindent 4 }}
{{- end }}
