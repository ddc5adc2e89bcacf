# It has no Pod Security labels, because an overlay's `namespace:` would put them on that namespace.
apiVersion: v1
kind: Namespace
metadata:
  name: nrt-gc
