{{/* A CronJob's name can have 52 characters, and a Helm release's 53. */}}
{{- define "nrt-gc.name" -}}
{{- $name := ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains .Chart.Name .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | lower | replace "_" "-" | trunc 52 | trimAll "-." | quote -}}
{{- end -}}

{{- define "nrt-gc.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: {{ ternary "watch" "prune" (eq .Values.mode "watch") }}
{{- end -}}

{{/* Takes the root context as `root`, and may take a `namespace` and more `labels`. */}}
{{- define "nrt-gc.metadata" -}}
{{- $own := include "nrt-gc.selector" .root | fromYaml -}}
{{- $_ := set $own "app.kubernetes.io/version" .root.Chart.AppVersion -}}
{{- $_ := set $own "app.kubernetes.io/managed-by" .root.Release.Service -}}
metadata:
  name: {{ include "nrt-gc.name" .root }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- merge $own (.labels | default dict) (.root.Values.commonLabels | default dict) | toYaml | nindent 4 }}
{{- end -}}
