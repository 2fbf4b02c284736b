# Needs KEDA. It reads the group's lag from Kafka, and runs no more workers than there are partitions.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: durula-worker
spec:
  scaleTargetRef: {name: durula-worker}
  minReplicaCount: 1
  maxReplicaCount: 16
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: kafka.example.org:9093
        consumerGroup: durula
        topic: posts.raw
        # For each worker. Offsets are committed once a second, so a second's posts always count as lag.
        lagThreshold: "30000"
        offsetResetPolicy: earliest
        sasl: scram_sha512
        tls: enable
      authenticationRef: {name: durula-kafka}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: durula-kafka
spec:
  secretTargetRef:
    - {parameter: username, name: durula-kafka, key: username}
    - {parameter: password, name: durula-kafka, key: password}
    - {parameter: ca, name: durula-kafka, key: ca.pem}
