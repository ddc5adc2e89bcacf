# A Prometheus rule file. The chart's PrometheusRule holds the same.
groups:
  - name: nrt-gc
    rules:
      - alert: NrtGcNotCollecting
        expr: nrt_gc_ready == 0 or nrt_gc_guard_held == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: nrt-gc cannot read the cluster, or a guard or --max-deletes holds it back. Its log says why.
      - alert: NrtGcDeletesFailing
        # nfd-gc exports the first series too.
        expr: rate(nfd_gc_object_delete_failures_total[5m]) > 0 and on (job, instance) nrt_gc_ready
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: nrt-gc cannot delete {{ $labels.kind }} objects. Its log says why.
      - alert: NrtGcObjectsStuck
        expr: nrt_gc_objects_remaining{status=~"NeedsReview|Terminating"} > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.kind }} objects of deleted Nodes stay {{ $labels.status }}. Run kubectl nrt-gc inspect."
      - alert: NrtGcAbsent
        expr: absent(nrt_gc_ready)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Prometheus has no metrics from nrt-gc. Check that its Pod runs and is scraped.
