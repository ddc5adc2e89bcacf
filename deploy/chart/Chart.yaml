apiVersion: v2
name: nrt-gc
description: Finds and safely deletes the per-node objects that deleted Nodes leave behind
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.25.0-0"
