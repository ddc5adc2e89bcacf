image:
  # A chart from a release names that release's image. Otherwise build deploy/Dockerfile, push it, and name it here.
  repository: registry.invalid/kubectl-nrt-gc
  # Empty for the chart's own version. TAG@sha256:DIGEST pins the image.
  tag: ""
  pullPolicy: IfNotPresent

# `watch` is a Deployment that follows Node deletions. `cronjob` runs `prune` on the schedule below.
mode: watch

# While this is false it only reports, and its role cannot delete anything.
delete: false

# Built-in kinds, as --kinds takes them: `known` for every one, or names such as nrt and csinode.
kinds: [nrt, nodefeature]

# Other kinds, as --rule takes them, such as ciliumnodes.cilium.io=name.
rules: []

# Record a Kubernetes Event for each delete.
events: false

# `watch` deletes at most this many objects in any hour. A run of `cronjob` that finds more deletes none, and fails.
maxDeletes: null

# More flags of `watch` or `prune`, one in each item, such as --older-than=1h.
extraArgs: []

# For mode: watch. Several replicas need no leader.
replicas: 1

# For mode: cronjob.
schedule: "17 * * * *"

# These three need mode: watch. Their labels are for your Prometheus or Grafana to select them by.

# Has the Prometheus Operator scrape the metrics.
podMonitor:
  enabled: false
  labels: {}

# The alerts in files/alerts.yaml, for the Prometheus Operator.
prometheusRule:
  enabled: false
  labels: {}

# files/dashboard.json, in a ConfigMap for Grafana's sidecar.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

# In place of the name that is made from the release's, which must be unique in the cluster.
fullnameOverride: ""

# Labels for every object and for the Pod. They are no part of a selector, so they can change in an upgrade.
commonLabels: {}

# Environment variables, as in a container, such as {name: HTTPS_PROXY, value: "http://proxy:3128"}.
extraEnv: []

# Use the node's network, and tolerate the taints of a node that has no Pod network yet. watch then takes the node's
# port 8080, on every address, and the namespace must allow the privileged Pod Security profile.
hostNetwork: false

imagePullSecrets: []
podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
topologySpreadConstraints: []

resources:
  requests:
    cpu: 10m
    memory: 32Mi
  limits:
    cpu: 500m
    memory: 128Mi

# These two meet the restricted Pod Security profile.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
