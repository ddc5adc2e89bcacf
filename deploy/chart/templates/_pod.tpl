{{- define "nrt-gc.args" -}}
{{- $isWatch := eq .Values.mode "watch" -}}
{{- $args := list (ternary "watch" "prune" $isWatch) (ternary "--yes" "--dry-run" .Values.delete) -}}
{{- with compact (.Values.kinds | default list) }}{{ $args = append $args (print "--kinds=" (join "," .)) }}{{ end -}}
{{- range compact (.Values.rules | default list) }}{{ $args = append $args (print "--rule=" .) }}{{ end -}}
{{- if .Values.events }}{{ $args = append $args "--events" }}{{ end -}}
{{- /* 0 is a limit too. */ -}}
{{- if not (kindIs "invalid" .Values.maxDeletes) -}}
  {{- $args = append $args (printf "--max-deletes=%d" (int64 .Values.maxDeletes)) -}}
{{- end -}}
{{- if $isWatch }}{{ $args = concat $args (list "--port=8080" "--address=::") }}{{ end -}}
{{- range .Values.extraArgs -}}
  {{- if regexMatch `^(--kinds|--rule|--yes|-y|--events|--address|--?port|--?metrics)(=|$)` . -}}
    {{- fail (printf "extraArgs: the role or the probes would not follow %q. Use the values kinds, rules, delete and events, and leave the port and the address as they are." .) -}}
  {{- end -}}
  {{- if regexMatch `^(--backup|--filename)(=|$)|^-f` . -}}
    {{- fail (printf "extraArgs: %q needs a file, and the Pod has no place for one. Take it out, and run prune with that flag yourself." .) -}}
  {{- end -}}
{{- end -}}
{{- concat $args (compact (.Values.extraArgs | default list)) | toJson -}}
{{- end -}}

{{- define "nrt-gc.image" -}}
{{- $image := printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) -}}
{{- if not (regexMatch `^(\S+/)?[^\s/:@]+:\w[-\w.]*(@sha256:[0-9a-f]{64})?$` $image) -}}
  {{- fail (printf "image: %q is not an image's name. Give image.repository without a tag, and image.tag as TAG or TAG@sha256:DIGEST." $image) -}}
{{- end -}}
{{- quote $image -}}
{{- end -}}

{{- define "nrt-gc.pod" -}}
metadata:
  labels: {{- merge (include "nrt-gc.selector" . | fromYaml) (.Values.podLabels | default dict) (.Values.commonLabels | default dict) | toYaml | nindent 4 }}
  {{- with .Values.podAnnotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  serviceAccountName: {{ include "nrt-gc.name" . }}
  {{- if eq .Values.mode "cronjob" }}
  restartPolicy: Never
  {{- end }}
  {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "affinity" "topologySpreadConstraints" }}
  {{- with get $.Values $field }}
  {{ $field }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  {{- $tolerations := default (list) .Values.tolerations }}
  {{- if .Values.hostNetwork }}
  hostNetwork: true
  dnsPolicy: ClusterFirstWithHostNet
  {{- /* A node that has no Pod network yet has one of these taints. */}}
  {{- range $taint := list "not-ready" "network-unavailable" }}
  {{- $tolerations = append $tolerations (dict "key" (print "node.kubernetes.io/" $taint) "operator" "Exists" "effect" "NoSchedule") }}
  {{- end }}
  {{- end }}
  {{- with $tolerations }}
  tolerations: {{ toJson . }}
  {{- end }}
  securityContext: {{- toYaml .Values.podSecurityContext | nindent 4 }}
  containers:
    - name: nrt-gc
      image: {{ include "nrt-gc.image" . }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      args: {{ include "nrt-gc.args" . }}
      {{- with .Values.extraEnv }}
      env: {{ toJson . }}
      {{- end }}
      {{- if eq .Values.mode "watch" }}
      ports:
        - name: http
          containerPort: 8080
      livenessProbe:
        httpGet:
          path: /healthz
          port: http
      readinessProbe:
        httpGet:
          path: /readyz
          port: http
      {{- end }}
      resources: {{- toYaml .Values.resources | nindent 8 }}
      securityContext: {{- toYaml .Values.securityContext | nindent 8 }}
{{- end -}}
