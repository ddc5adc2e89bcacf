# For: promtool test rules tests/alerts.yaml
rule_files: [../deploy/chart/files/alerts.yaml]

tests:
  - name: a short outage is no alert, and a long one or a guard is
    interval: 1m
    input_series:
      - {series: 'nrt_gc_ready{pod="brief"}', values: 0x9 1x30}
      - {series: 'nrt_gc_ready{pod="blind"}', values: 0x40}
      - {series: 'nrt_gc_ready{pod="held"}', values: 1x40}
      - {series: 'nrt_gc_guard_held{pod="brief"}', values: 0x40}
      - {series: 'nrt_gc_guard_held{pod="blind"}', values: 1x9 0x30}
      - {series: 'nrt_gc_guard_held{pod="held"}', values: 1x40}
    alert_rule_test:
      - {eval_time: 14m, alertname: NrtGcNotCollecting, exp_alerts: []}
      - eval_time: 16m
        alertname: NrtGcNotCollecting
        exp_alerts:
          - exp_labels: {pod: blind, severity: warning}
            exp_annotations: &held
              summary: nrt-gc cannot read the cluster, or a guard or --max-deletes holds it back. Its log says why.
          - exp_labels: {pod: held, severity: warning}
            exp_annotations: *held
      - {eval_time: 30m, alertname: NrtGcAbsent, exp_alerts: []}

  - name: only our own failures that go on are an alert
    interval: 1m
    input_series:
      - {series: 'nfd_gc_object_delete_failures_total{kind="Lease"}', values: 0 3x40}
      - {series: 'nfd_gc_object_delete_failures_total{kind="CSINode"}', values: 0+2x40}
      - {series: 'nfd_gc_object_delete_failures_total{kind="NodeFeature", job="nfd-gc"}', values: 0+2x40}
      - {series: nrt_gc_ready, values: 1x40}
    alert_rule_test:
      - {eval_time: 5m, alertname: NrtGcDeletesFailing, exp_alerts: []}
      - eval_time: 20m
        alertname: NrtGcDeletesFailing
        exp_alerts:
          - exp_labels: {kind: CSINode, severity: warning}
            exp_annotations:
              summary: nrt-gc cannot delete CSINode objects. Its log says why.

  - name: a collector that has gone is an alert
    interval: 1m
    input_series:
      - {series: 'nrt_gc_ready{pod="gone"}', values: 1x5 stale}
    alert_rule_test:
      - {eval_time: 15m, alertname: NrtGcAbsent, exp_alerts: []}
      - eval_time: 25m
        alertname: NrtGcAbsent
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Prometheus has no metrics from nrt-gc. Check that its Pod runs and is scraped.

  - name: only what waits for a person for an hour is stuck
    interval: 1m
    input_series:
      - {series: 'nrt_gc_objects_remaining{kind="VolumeAttachment", status="NeedsReview"}', values: 4x90}
      - {series: 'nrt_gc_objects_remaining{kind="CSINode", status="Terminating"}', values: 1x90}
      - {series: 'nrt_gc_objects_remaining{kind="Lease", status="Terminating"}', values: 1x30 0x60}
      - {series: 'nrt_gc_objects_remaining{kind="NodeFeature", status="Protected"}', values: 1x90}
    alert_rule_test:
      - {eval_time: 55m, alertname: NrtGcObjectsStuck, exp_alerts: []}
      - eval_time: 65m
        alertname: NrtGcObjectsStuck
        exp_alerts:
          - exp_labels: {kind: VolumeAttachment, status: NeedsReview, severity: warning}
            exp_annotations:
              summary: VolumeAttachment objects of deleted Nodes stay NeedsReview. Run kubectl nrt-gc inspect.
          - exp_labels: {kind: CSINode, status: Terminating, severity: warning}
            exp_annotations:
              summary: CSINode objects of deleted Nodes stay Terminating. Run kubectl nrt-gc inspect.
