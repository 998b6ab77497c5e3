# Prometheus alerts for Regent's brokers, and for `regent serve` in front of any cluster. A scrape
# job stands for a cluster.
#
# Every target reports the cluster from its own view, so those rules heed the targets that are
# registered: one that is cut off has an old view. With none registered they go by the old views,
# so that an alert does not resolve because things got worse.
groups:
  - name: regent-cluster
    rules:
      - alert: RegentNoController
        expr: >-
          max by (job) (regent_registered) == 0
          unless min by (job) (regent_serve_stale{part="metadata"}) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No broker of {{ $labels.job }} has a controller, so no leader can be replaced.

      - alert: RegentPartitionsOffline
        expr: >-
          (max by (job) (regent_offline_partitions and regent_registered == 1)
          or max by (job) (regent_offline_partitions)) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Partitions of {{ $labels.job }} with no leader: {{ $value }}. Run regent doctor."

      - alert: RegentPartitionsUnderMinIsr
        expr: >-
          (max by (job) (regent_under_min_isr_partitions and regent_registered == 1)
          or max by (job) (regent_under_min_isr_partitions)) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Partitions of {{ $labels.job }} that refuse acks=all: {{ $value }}. Run regent doctor."

      - alert: RegentPossibleDataLoss
        expr: time() - max by (job) (regent_last_possible_loss_timestamp_seconds > 0) < 3600
        labels: {severity: critical}
        annotations:
          summary: An election in {{ $labels.job }} may have lost records. Run regent history --since 1h.

      - alert: RegentPartitionsUnderReplicated
        expr: >-
          (max by (job) (regent_under_replicated_partitions and regent_registered == 1)
          or max by (job) (regent_under_replicated_partitions)) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Partitions of {{ $labels.job }} that lack a copy: {{ $value }}. Run regent doctor."

      - alert: RegentBrokerDown
        expr: >-
          (max by (job) (regent_brokers{state="down"} and on (job, instance) regent_registered == 1)
          or max by (job) (regent_brokers{state="down"})) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Brokers of {{ $labels.job }} that are down: {{ $value }}. Run regent doctor."

      - alert: RegentControllerFlapping
        # A rolling restart changes the controller too, but finds the seat empty.
        expr: sum by (job) (increase(regent_controller_elections_total{reason!="seat_empty"}[15m])) > 4
        labels: {severity: warning}
        annotations:
          summary: The controller of {{ $labels.job }} keeps changing. Run regent history --since 15m.

      - alert: RegentIsrFlapping
        # One failure shrinks many ISRs at once; only shrinking that goes on fires this.
        expr: sum by (job) (increase(regent_isr_changes_total{change="shrink"}[5m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Replicas of {{ $labels.job }} keep falling out of sync. Run regent history --since 30m.

      - alert: RegentMoveStalled
        expr: >-
          max by (job) (regent_move_partitions{state="copying"} and on (job, instance) regent_registered == 1) > 0
          and count by (job) (regent_move_copied_bytes)
          unless sum by (job) (changes(regent_move_copied_bytes[5m])) > 0
          unless sum by (job) (changes(regent_move_partitions[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A reassignment in {{ $labels.job }} is copying nothing. Run regent reassign --list.

      - alert: RegentQuorumAtRisk
        expr: >-
          (max by (job) (regent_quorum_spare_voters and regent_registered == 1)
          or max by (job) (regent_quorum_spare_voters)) < 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The quorum of {{ $labels.job }} cannot lose another voter. Run regent quorum status.

      - alert: RegentGroupFallingBehind
        # The group's series moves to another broker with its coordinator.
        expr: >-
          max by (job, group, topic) (regent_group_lag_records) > 10000
          and max by (job, group, topic) (regent_group_lag_records)
          > max by (job, group, topic) (regent_group_lag_records offset 15m)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Group {{ $labels.group }} is {{ $value | humanize }} records behind in {{ $labels.topic }}, and losing ground.

  - name: regent-serve
    rules:
      - alert: RegentClusterUnreachable
        expr: min by (job) (regent_serve_stale{part="metadata"}) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No broker of {{ $labels.job }} answers regent serve.

      - alert: RegentServeStale
        expr: regent_serve_stale == 1 unless on (job) min by (job) (regent_serve_stale{part="metadata"}) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot read the {{ $labels.part }} of {{ $labels.job }}, so alerts on them are blind."

      - alert: RegentServeNotRecording
        expr: regent_serve_recording == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot write its state folder, so its history will have a gap."

      - alert: RegentFinding
        # It takes the finding's severity. The codes that are left out have alerts above and below.
        expr: >-
          max by (job, code, severity, brokers, topic, group) (
          regent_finding{severity!="note",
          code!~"quorum_lost|quorum_degraded|no_controller|broker_down|disk_nearly_full|(under|at)_min_isr|under_replicated",
          code!~"no_leader|recovery_waiting|(in_sync|all)_replicas_down|single_copy_down|possible_data_loss"}
          unless on (job, instance) (regent_registered == 0 and on (job) regent_registered == 1))
        for: 10m
        annotations:
          summary: The doctor finds {{ $labels.code }} in {{ $labels.job }}. Run regent doctor.

  - name: regent-broker
    rules:
      - alert: RegentBrokerNotScraped
        expr: up{job=~"regent.*"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Prometheus gets no metrics from {{ $labels.instance }}.

      - alert: RegentBrokerNotReady
        expr: regent_ready == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is not registered, or has not caught up."

      - alert: RegentStoreUnreachable
        expr: regent_store_reachable == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach the metadata store."

      - alert: RegentStoreSlow
        expr: regent_store_latency_seconds > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The metadata store takes {{ $value | humanizeDuration }} to answer {{ $labels.instance }}, which delays elections.

      - alert: RegentDiskFull
        expr: regent_disk_full == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is out of disk space, and takes no records."

      - alert: RegentDiskNearlyFull
        expr: regent_log_dir_free_bytes / regent_log_dir_size_bytes < 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.path }} on {{ with $labels.broker }}broker {{ . }}{{ else }}{{ $labels.instance }}{{ end }} has {{ $value | humanizePercentage }} free."

      - alert: RegentProduceSlow
        expr: >-
          histogram_quantile(0.99, rate(regent_request_duration_seconds_bucket{request="Produce"}[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} takes over a second for more than 1% of its writes."
