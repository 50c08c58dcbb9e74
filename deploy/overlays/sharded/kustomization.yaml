# Fenced, with the fleet split by the label cluster.x-k8s.io/watch-filter. For a third shard, copy shard-b.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - shard-a
  - shard-b
