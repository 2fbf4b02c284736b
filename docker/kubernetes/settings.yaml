apiVersion: v1
kind: ConfigMap
metadata:
  name: durula-settings
data:
  # scaling.yaml repeats the first three, and the way to log in.
  DURULA_BROKERS: kafka.example.org:9093
  DURULA_GROUP: durula
  DURULA_INPUT_TOPIC: posts.raw
  DURULA_TLS_CA_FILE: /etc/durula/kafka/ca.pem
  DURULA_SASL_MECHANISM: SCRAM-SHA-512
  DURULA_SASL_USERNAME: durula
  DURULA_SASL_PASSWORD_FILE: /etc/durula/kafka/password
  DURULA_DICTIONARY: /etc/durula/dictionary/dictionary.tsv
  DURULA_LOG_FORMAT: json
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: durula-dictionary
data:
  dictionary.tsv: "krg\tkargo\n"
