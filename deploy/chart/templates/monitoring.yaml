{{- range $option := list "podMonitor" "prometheusRule" "dashboard" }}
{{- if and (get $.Values $option).enabled (ne $.Values.mode "watch") }}
{{- fail (printf "%s.enabled needs mode=watch, because a CronJob exports no metrics. Turn it off." $option) }}
{{- end }}
{{- end }}

{{- if .Values.podMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "nrt-gc.metadata" (dict "root" . "namespace" .Release.Namespace "labels" .Values.podMonitor.labels) }}
spec:
  selector:
    matchLabels: {{- include "nrt-gc.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: http
{{- end }}

{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "nrt-gc.metadata" (dict "root" . "namespace" .Release.Namespace "labels" .Values.prometheusRule.labels) }}
spec: {{- .Files.Get "files/alerts.yaml" | fromYaml | toYaml | nindent 2 }}
{{- end }}

{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "nrt-gc.metadata" (dict "root" . "namespace" .Release.Namespace "labels" .Values.dashboard.labels) }}
data:
  nrt-gc.json: |
    {{- .Files.Get "files/dashboard.json" | trim | nindent 4 }}
{{- end }}
