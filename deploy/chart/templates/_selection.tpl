{{/*
What `kinds` and `rules` select, as JSON: each resource with its `node` source, any `onlyNamespace`, and whether it is
`deletable`. It fails on what is malformed, or too dangerous to collect unattended.
*/}}
{{- define "nrt-gc.selection" -}}
{{- $catalog := .Files.Get "files/kinds.yaml" | fromYaml -}}
{{- $privileged := .Files.Get "files/privileged-groups.yaml" | fromYamlArray -}}
{{- $selected := dict -}}
{{- $named := dict -}}

{{- range $kind := compact (.Values.kinds | default list) -}}
  {{- $found := false -}}
  {{- range $resource, $entry := $catalog -}}
    {{- if has (lower (trim $kind)) $entry.selectedBy -}}
      {{- if $entry.refusal -}}
        {{- fail (printf "kinds: %s cannot be selected: %s" $resource $entry.refusal) -}}
      {{- end -}}
      {{- $found = true -}}
      {{- $_ := set $selected $resource (merge (dict "deletable" (eq $entry.policy "collect")) $entry) -}}
      {{- if ne (lower (trim $kind)) "known" }}{{ $_ := set $named $resource $entry.node }}{{ end -}}
    {{- end -}}
  {{- end -}}
  {{- if not $found -}}
    {{- fail (printf "kinds: %q is not a built-in kind, or can mean several. Give one in each list item: nrt, nodefeature, lease, all, known, or a resource that `kubectl nrt-gc discover` shows as collect or report. Put any other kind in rules." $kind) -}}
  {{- end -}}
{{- end -}}

{{- range $rule := compact (.Values.rules | default list) -}}
  {{- /* The dot in the group keeps Nodes, Pods and Secrets out of the role. */ -}}
  {{- if not (regexMatch `^[-A-Za-z0-9]+(\.[-A-Za-z0-9]+){2,}=(name|label:[-\w./]+|field:[-\w]+(\.[-\w]+)*)$` $rule) -}}
    {{- fail (printf "rules: %q is not a rule. Write PLURAL.GROUP=name, PLURAL.GROUP=label:KEY or PLURAL.GROUP=field:PATH, with a dot in the group, such as ciliumnodes.cilium.io=name." $rule) -}}
  {{- end -}}
  {{- $resource := splitList "=" $rule | first | lower -}}
  {{- $node := splitList "=" $rule | last -}}
  {{- $entry := get $catalog $resource | default dict -}}
  {{- if $entry.refusal -}}
    {{- fail (printf "rules: %s is not safe to collect unattended: %s. Review it with `kubectl nrt-gc list-orphans --rule`." $resource $entry.refusal) -}}
  {{- end -}}
  {{- if has (splitn "." 2 $resource)._1 $privileged -}}
    {{- fail (printf "rules: %s grants rights or changes the API, so this chart makes no role for it. Take it out of rules." $resource) -}}
  {{- end -}}
  {{- if ne (get $named $resource | default $node) $node -}}
    {{- fail (printf "rules: %s is selected twice in different ways. Keep one entry of kinds or rules for it." $resource) -}}
  {{- end -}}
  {{- $_ := set $named $resource $node -}}
  {{- $_ := set $selected $resource (merge (dict "deletable" true "node" $node) $entry) -}}
{{- end -}}

{{- if not $selected -}}
  {{- fail "kinds and rules are both empty. Select something, such as kinds={nrt}." -}}
{{- end -}}
{{- toJson $selected -}}
{{- end -}}
