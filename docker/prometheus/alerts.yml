groups:
  - name: durula
    rules:
      - alert: DurulaNoWorker
        expr: absent(up{job="durula"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker answers. Posts wait in Kafka; read the worker's last log line.

      - alert: DurulaWorkerDown
        expr: up{job="durula"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: This worker does not answer. Read its last log line.

      - alert: DurulaNotReady
        expr: durula_ready == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: This worker runs but cannot work. /readyz says why.

      - alert: DurulaFetchesFailing
        expr: durula_fetch_age_seconds > 60
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A partition cannot be fetched, so its lag is not known. The log has the broker's answer.

      - alert: DurulaRestarting
        expr: changes(process_start_time_seconds{job="durula"}[15m]) > 2
        labels: {severity: warning}
        annotations:
          summary: This worker keeps restarting. Its log names the fatal error.

      - alert: DurulaStalled
        expr: sum by (group) (durula_lag_records) > 100 and sum by (group) (rate(durula_posts_total[2m])) == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Posts are waiting and none is delivered.

      - alert: DurulaLagGrowing
        expr: sum by (group) (durula_lag_records) > 10000 and deriv(sum by (group) (durula_lag_records)[10m:1m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Posts arrive faster than they leave. Add workers, up to one for each partition.

      - alert: DurulaSlow
        expr: histogram_quantile(0.99, sum by (group, le) (rate(durula_processing_latency_seconds_bucket[5m]))) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One post in a hundred takes over 5 s from fetch to delivery. The time by stage shows where.

      # The window outlasts `for`, so that a backlog which is set aside in one burst is noticed too.
      - alert: DurulaDeadLetters
        expr: >-
          sum by (group, topic, reason) (rate(durula_dead_letters_total[10m]))
          / ignoring (reason) group_left sum by (group, topic) (rate(durula_posts_total[10m])) > 0.05
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Over 5% of records are dead letters. Mend the cause (often FEED or TEXT_FIELD), then run durula replay.

      - alert: DurulaNoPosts
        expr: >-
          sum by (group, topic) (increase(durula_posts_total{status="not_a_post"}[30m])) > 100
          and sum by (group, topic) (increase(durula_posts_total{status=~"normalized|unchanged|foreign"}[30m])) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Records come and none is a post. Check FEED, and what the source subscribes to.

      # A loss is found as a worker starts, often before the first scrape, where `increase` alone would miss it.
      - alert: DurulaOffsetsLost
        expr: >-
          increase(durula_offsets_lost_total[1h]) > 0
          or (durula_offsets_lost_total > 0 and on (job, instance) time() - process_start_time_seconds < 3600)
        labels: {severity: critical}
        annotations:
          summary: Retention deleted posts before they were read. Lengthen it, or add workers.

      - alert: DurulaDictionaryRejected
        expr: increase(durula_dictionary_reloads_total{outcome="rejected"}[30m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A changed dictionary was broken, and the old one stayed in use. The log names the line.

      - alert: DurulaLanguageDrift
        expr: >-
          sum by (group) (rate(durula_unknown_words_total[1h])) / sum by (group) (rate(durula_words_total[1h]))
          > 1.5 * sum by (group) (rate(durula_unknown_words_total[1d] offset 1d))
          / sum by (group) (rate(durula_words_total[1d] offset 1d))
        for: 3h
        labels: {severity: info}
        annotations:
          summary: The share of unknown words is half again what it was. Run durula learn on recent posts.
