{{- if eq .Values.mode "cronjob" }}
apiVersion: batch/v1
kind: CronJob
{{ include "nrt-gc.metadata" (dict "root" . "namespace" .Release.Namespace) }}
spec:
  schedule: {{ quote .Values.schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      activeDeadlineSeconds: 1800
      template: {{- include "nrt-gc.pod" . | nindent 8 }}
{{- end }}
