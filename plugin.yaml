# The krew manifest. No release is published, so the homepage and each uri and sha256 are placeholders.
# `scripts/package` writes dist/nrt-gc.yaml from this file, with the real ones.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: nrt-gc
spec:
  version: v0.2.0
  homepage: https://unpublished.invalid
  shortDescription: Delete the objects that deleted Nodes leave behind
  description: |
    Shows what a dead node leaves and blocks, such as local volumes and the Pods
    that wait for them. Safely deletes NodeResourceTopology, CSINode, Lease and
    other per-node objects whose Node no longer exists, once or continuously.
    Each Node is checked again just before a delete, and nothing is deleted
    without --yes or an answered prompt.
  caveats: |
    To complete `kubectl nrt-gc <TAB>` on Linux and macOS:
      ln -s kubectl-nrt_gc "${KREW_ROOT:-$HOME/.krew}/bin/kubectl_complete-nrt_gc"
  platforms:
    - uri: https://unpublished.invalid/kubectl-nrt-gc_linux_amd64.tar.gz
      sha256: "0000000000000000000000000000000000000000000000000000000000000000"
      bin: kubectl-nrt-gc
      selector:
        matchLabels:
          os: linux
          arch: amd64
    - uri: https://unpublished.invalid/kubectl-nrt-gc_linux_arm64.tar.gz
      sha256: "0000000000000000000000000000000000000000000000000000000000000000"
      bin: kubectl-nrt-gc
      selector:
        matchLabels:
          os: linux
          arch: arm64
    - uri: https://unpublished.invalid/kubectl-nrt-gc_darwin_amd64.tar.gz
      sha256: "0000000000000000000000000000000000000000000000000000000000000000"
      bin: kubectl-nrt-gc
      selector:
        matchLabels:
          os: darwin
          arch: amd64
    - uri: https://unpublished.invalid/kubectl-nrt-gc_darwin_arm64.tar.gz
      sha256: "0000000000000000000000000000000000000000000000000000000000000000"
      bin: kubectl-nrt-gc
      selector:
        matchLabels:
          os: darwin
          arch: arm64
    - uri: https://unpublished.invalid/kubectl-nrt-gc_windows_amd64.tar.gz
      sha256: "0000000000000000000000000000000000000000000000000000000000000000"
      bin: kubectl-nrt-gc.exe
      selector:
        matchLabels:
          os: windows
          arch: amd64
