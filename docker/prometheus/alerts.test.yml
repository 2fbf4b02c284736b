# Run with: promtool test rules docker/prometheus/alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a worker stops answering
    interval: 1m
    input_series:
      - series: up{job="durula", instance="a"}
        values: 1x4 0x20
    alert_rule_test:
      - {alertname: DurulaNoWorker, eval_time: 6m, exp_alerts: []}
      - alertname: DurulaNoWorker
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No worker answers. Posts wait in Kafka; read the worker's last log line.
      - {alertname: DurulaWorkerDown, eval_time: 8m, exp_alerts: []}
      - alertname: DurulaWorkerDown
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, job: durula, instance: a}
            exp_annotations:
              summary: This worker does not answer. Read its last log line.

  - name: the last worker vanishes from discovery
    interval: 1m
    input_series:
      - series: up{job="durula", instance="a"}
        values: 1x4 stale
    alert_rule_test:
      - {alertname: DurulaNoWorker, eval_time: 4m, exp_alerts: []}
      - alertname: DurulaNoWorker
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No worker answers. Posts wait in Kafka; read the worker's last log line.

  - name: a short outage passes and a long one is reported
    interval: 1m
    input_series:
      - series: durula_ready{job="durula", instance="a"}
        values: 1 0 1 1 0x10
    alert_rule_test:
      - {alertname: DurulaNotReady, eval_time: 3m, exp_alerts: []}
      - alertname: DurulaNotReady
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, job: durula, instance: a}
            exp_annotations:
              summary: This worker runs but cannot work. /readyz says why.

  - name: one restart passes and a loop is reported
    interval: 1m
    input_series:
      - series: process_start_time_seconds{job="durula", instance="a"}
        values: 0x4 300x4 600 660 720
    alert_rule_test:
      - {alertname: DurulaRestarting, eval_time: 9m, exp_alerts: []}
      - alertname: DurulaRestarting
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, job: durula, instance: a}
            exp_annotations:
              summary: This worker keeps restarting. Its log names the fatal error.

  - name: an idle worker is not stalled until posts wait
    interval: 1m
    input_series:
      - series: durula_lag_records{job="durula", instance="a", partition="0"}
        values: 0x10 500x10
      - series: durula_posts_total{job="durula", instance="a", status="normalized"}
        values: 7x21
      - series: durula_posts_total{job="durula", instance="b", group="busy", status="normalized"}
        values: 0+100x21
    alert_rule_test:
      - {alertname: DurulaStalled, eval_time: 10m, exp_alerts: []}
      - alertname: DurulaStalled
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Posts are waiting and none is delivered.

  - name: a backlog that shrinks passes and one that grows is reported
    interval: 1m
    input_series:
      - series: durula_lag_records{job="durula", instance="a", partition="0"}
        values: 90000-1000x30 60000+1000x30
    alert_rule_test:
      - {alertname: DurulaLagGrowing, eval_time: 30m, exp_alerts: []}
      - alertname: DurulaLagGrowing
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Posts arrive faster than they leave. Add workers, up to one for each partition.

  - name: posts turn slow
    interval: 1m
    input_series:
      - series: durula_processing_latency_seconds_bucket{job="durula", instance="a", le="5.0"}
        values: 0+100x20 2000x20
      - series: durula_processing_latency_seconds_bucket{job="durula", instance="a", le="10.0"}
        values: 0+100x40
      - series: durula_processing_latency_seconds_bucket{job="durula", instance="a", le="+Inf"}
        values: 0+100x40
    alert_rule_test:
      - {alertname: DurulaSlow, eval_time: 20m, exp_alerts: []}
      - alertname: DurulaSlow
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: One post in a hundred takes over 5 s from fetch to delivery. The time by stage shows where.

  - name: a trickle of dead letters passes and a flood is reported by reason
    interval: 1m
    input_series:
      - series: durula_posts_total{job="durula", instance="a", status="normalized"}
        values: 0+1000x30
      - series: durula_posts_total{job="durula", instance="a", status="dead_letter"}
        values: 0+1x15 1016+1001x14
      - series: durula_dead_letters_total{job="durula", instance="a", reason="not_json"}
        values: 0+1x30
      - series: durula_dead_letters_total{job="durula", instance="a", reason="no_text"}
        values: 0x15 1000+1000x14
    alert_rule_test:
      - {alertname: DurulaDeadLetters, eval_time: 15m, exp_alerts: []}
      - alertname: DurulaDeadLetters
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, reason: no_text}
            exp_annotations:
              summary: Over 5% of records are dead letters. Mend the cause (often FEED or TEXT_FIELD), then run durula replay.

  - name: offsets lost before the first scrape are reported for an hour
    interval: 1m
    input_series:
      - series: durula_offsets_lost_total{job="durula", instance="a"}
        values: 40x70 50x10
      - series: process_start_time_seconds{job="durula", instance="a"}
        values: 0x81
    alert_rule_test:
      - alertname: DurulaOffsetsLost
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, job: durula, instance: a}
            exp_annotations:
              summary: Retention deleted posts before they were read. Lengthen it, or add workers.
      - {alertname: DurulaOffsetsLost, eval_time: 65m, exp_alerts: []}
      - alertname: DurulaOffsetsLost
        eval_time: 72m
        exp_alerts:
          - exp_labels: {severity: critical, job: durula, instance: a}
            exp_annotations:
              summary: Retention deleted posts before they were read. Lengthen it, or add workers.

  - name: a broken dictionary
    interval: 1m
    input_series:
      - series: durula_dictionary_reloads_total{job="durula", instance="a", outcome="rejected"}
        values: 0x4 1x5
    alert_rule_test:
      - {alertname: DurulaDictionaryRejected, eval_time: 4m, exp_alerts: []}
      - alertname: DurulaDictionaryRejected
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, job: durula, instance: a, outcome: rejected}
            exp_annotations:
              summary: A changed dictionary was broken, and the old one stayed in use. The log names the line.

  - name: the share of unknown words doubles on the third day
    interval: 5m
    input_series:
      - series: durula_words_total{job="durula", instance="a"}
        values: 0+1000x700
      - series: durula_unknown_words_total{job="durula", instance="a"}
        values: 0+20x600 12040+40x99
    alert_rule_test:
      - {alertname: DurulaLanguageDrift, eval_time: 50h, exp_alerts: []}
      - alertname: DurulaLanguageDrift
        eval_time: 55h
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations:
              summary: The share of unknown words is half again what it was. Run durula learn on recent posts.

  - name: fetches fail while the lag stays at zero
    interval: 1m
    input_series:
      - series: durula_fetch_age_seconds{job="durula", instance="a", group="g"}
        values: 0 0 20 0 0+60x5
    alert_rule_test:
      - {alertname: DurulaFetchesFailing, eval_time: 4m, exp_alerts: []}
      - alertname: DurulaFetchesFailing
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, job: durula, instance: a, group: g}
            exp_annotations:
              summary: A partition cannot be fetched, so its lag is not known. The log has the broker's answer.

  - name: a feed that is mostly likes passes and one with no post is reported
    interval: 1m
    input_series:
      - series: durula_posts_total{job="durula", instance="a", group="g", topic="mixed", status="not_a_post"}
        values: 0+1000x20
      - series: durula_posts_total{job="durula", instance="a", group="g", topic="mixed", status="normalized"}
        values: 0+1x20
      - series: durula_posts_total{job="durula", instance="a", group="g", topic="likes", status="not_a_post"}
        values: 0+1000x20
      - series: durula_posts_total{job="durula", instance="a", group="g", topic="likes", status="normalized"}
        values: 0x20
    alert_rule_test:
      - alertname: DurulaNoPosts
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, group: g, topic: likes}
            exp_annotations:
              summary: Records come and none is a post. Check FEED, and what the source subscribes to.
