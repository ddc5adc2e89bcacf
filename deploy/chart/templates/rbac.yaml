{{- $isWatch := eq .Values.mode "watch" -}}
{{- $selection := include "nrt-gc.selection" . | fromJson -}}
{{- /* Earlier releases of watch get single objects by name, and the role serves their images too. */ -}}
{{- $byName := ternary (list "list" "get") (list "list") $isWatch -}}
apiVersion: v1
kind: ServiceAccount
{{ include "nrt-gc.metadata" (dict "root" . "namespace" .Release.Namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "nrt-gc.metadata" (dict "root" .) }}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list{{ if $isWatch }}, watch{{ end }}]
  {{- if and .Values.events .Values.delete }}
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  {{- end }}
  {{- range $resource, $kind := $selection }}
  {{- if not $kind.onlyNamespace }}
  {{- $parts := splitn "." 2 $resource }}
  {{- $reading := ternary $byName (list "list") (eq $kind.node "name") }}
  - apiGroups: [{{ quote $parts._1 }}]
    resources: [{{ quote $parts._0 }}]
    verbs: [{{ join ", " $reading }}{{ if and $.Values.delete $kind.deletable }}, delete{{ end }}]
  {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "nrt-gc.metadata" (dict "root" .) }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "nrt-gc.name" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "nrt-gc.name" . }}
    namespace: {{ quote .Release.Namespace }}
---
# Leases are always read, for heartbeats. Those of other namespaces are locks, and stay out of reach.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "nrt-gc.metadata" (dict "root" . "namespace" "kube-node-lease") }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [{{ join ", " $byName }}{{ if and .Values.delete (hasKey $selection "leases.coordination.k8s.io") }}, delete{{ end }}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "nrt-gc.metadata" (dict "root" . "namespace" "kube-node-lease") }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "nrt-gc.name" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "nrt-gc.name" . }}
    namespace: {{ quote .Release.Namespace }}
