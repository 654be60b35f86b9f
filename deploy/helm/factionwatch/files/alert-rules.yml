# Every worker exports the whole summary, so its series take max. Each worker's counters take sum.
# The join with factionwatch_campaign_info keeps campaigns apart, and names one in each alert.
groups:
  - name: factionwatch
    rules:
      - alert: FactionwatchNoWorker
        expr: absent(factionwatch_ready{job="factionwatch"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No worker can be scraped, so no other alert can fire.
          remedy: Read the workers' logs. If they are running, check the token that Prometheus sends.

      - alert: FactionwatchWorkerNotReady
        expr: >-
          up{job="factionwatch"}
          unless on (job, instance) factionwatch_ready{job="factionwatch"} == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is down, or still recovering."
          remedy: Read its log, and check that it can reach Kafka and that its disk has room.

      - alert: FactionwatchPartitionsMissing
        expr: >-
          max by (job, campaign) (factionwatch_partitions_missing{job="factionwatch"}
          * on (job, instance) group_left (campaign) factionwatch_campaign_info{job="factionwatch"}) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} partitions do not report, so the shares are incomplete."
          remedy: Check Kafka, and that all workers have the same campaign file.

      # A backlog that will be gone within the hour, as after feeding an archive, needs nobody.
      - alert: FactionwatchLagging
        expr: >-
          max by (job, campaign) (factionwatch_lag_records{job="factionwatch"}
          * on (job, instance) group_left (campaign) factionwatch_campaign_info{job="factionwatch"}) > 1000
          and predict_linear(max by (job, campaign) (factionwatch_lag_records{job="factionwatch"}
          * on (job, instance) group_left (campaign) factionwatch_campaign_info{job="factionwatch"})[5m:1m], 3600) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The workers are {{ $value | humanize }} records behind, and not catching up.
          remedy: Add workers, up to the campaign's partitions, before unread posts expire.

      - alert: FactionwatchSourceSilent
        expr: >-
          max by (job, campaign) (factionwatch_source_silent{job="factionwatch"}
          * on (job, instance) group_left (campaign) factionwatch_campaign_info{job="factionwatch"}) == 1
          or max by (job, campaign) (factionwatch_last_post_timestamp_seconds{job="factionwatch"}
          * on (job, instance) group_left (campaign) factionwatch_campaign_info{job="factionwatch"}) == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: No post is arriving.
          remedy: Read the collector's log. For a quiet campaign, raise silent_seconds.

      - alert: FactionwatchRetrainingFailing
        expr: >-
          max by (job, campaign) (factionwatch_retraining_failing{job="factionwatch"}
          * on (job, instance) group_left (campaign) factionwatch_campaign_info{job="factionwatch"}) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Retraining fails, and the shares rest on an old model.
          remedy: The dashboard and model.error in /api/summary give the cause.

      - alert: FactionwatchDeadLetters
        expr: >-
          sum by (job, campaign) (increase(factionwatch_dead_letters_total{job="factionwatch"}[15m])
          * on (job, instance) group_left (campaign) factionwatch_campaign_info{job="factionwatch"}) > 0
        labels: { severity: warning }
        annotations:
          summary: Broken records were set aside in the last 15 minutes.
          remedy: Read the campaign's dead-letters topic, mend the producer, and send them again.

      # Only a rise counts, since a burst stays in the figures for as long as its posts are held.
      - alert: FactionwatchOrganisedActivity
        expr: >-
          max by (job, campaign) ((
          factionwatch_accounts_coordinated{job="factionwatch"}
          - min_over_time(factionwatch_accounts_coordinated{job="factionwatch"}[1h])
          > clamp_min(0.01 * factionwatch_accounts_seen{job="factionwatch"}, 20)
          or factionwatch_accounts_in_rings{job="factionwatch"}
          - min_over_time(factionwatch_accounts_in_rings{job="factionwatch"}[1h]) >= 10)
          * on (job, instance) group_left (campaign) factionwatch_campaign_info{job="factionwatch"})
        for: 5m
        labels: { severity: info }
        annotations:
          summary: "{{ $value }} more accounts are copying text or reposting together than an hour ago."
          remedy: See "Is any of it organised?" on the dashboard before you quote a move.
