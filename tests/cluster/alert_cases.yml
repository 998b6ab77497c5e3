# For `promtool test rules`. Each alert is seen to fire, and to keep quiet where it should.
rule_files: [../../examples/monitoring/alerts.yml]
evaluation_interval: 1m

tests:
  - name: partitions in trouble, told once for the cluster and only by registered brokers
    interval: 1m
    input_series:
      - {series: 'regent_registered{job="regent",instance="a"}', values: 1x30}
      - {series: 'regent_registered{job="regent",instance="b"}', values: 1x30}
      - {series: 'regent_registered{job="regent",instance="cut-off"}', values: 0x30}
      - {series: 'regent_offline_partitions{job="regent",instance="a"}', values: 0x9 2x20}
      - {series: 'regent_offline_partitions{job="regent",instance="b"}', values: 0x9 2x20}
      - {series: 'regent_offline_partitions{job="regent",instance="cut-off"}', values: 7x30}
      - {series: 'regent_under_min_isr_partitions{job="regent",instance="a"}', values: 0x9 3x20}
      - {series: 'regent_under_min_isr_partitions{job="regent",instance="cut-off"}', values: 7x30}
      - {series: 'regent_under_replicated_partitions{job="regent",instance="a"}', values: 0x9 4x20}
      - {series: 'regent_under_replicated_partitions{job="regent",instance="cut-off"}', values: 7x30}
      - {series: 'regent_brokers{job="regent",instance="a",state="live"}', values: 3x9 2x20}
      - {series: 'regent_brokers{job="regent",instance="a",state="down"}', values: 0x9 1x20}
      - {series: 'regent_brokers{job="regent",instance="cut-off",state="down"}', values: 2x30}
      - {series: 'regent_quorum_spare_voters{job="regent",instance="a"}', values: 1x9 0x20}
      - {series: 'regent_quorum_spare_voters{job="regent",instance="cut-off"}', values: -1x30}
    alert_rule_test:
      - {eval_time: 9m, alertname: RegentPartitionsOffline}
      - {eval_time: 9m, alertname: RegentPartitionsUnderMinIsr}
      - {eval_time: 14m, alertname: RegentBrokerDown}
      - {eval_time: 19m, alertname: RegentPartitionsUnderReplicated}
      - {eval_time: 19m, alertname: RegentQuorumAtRisk}
      - {eval_time: 20m, alertname: RegentNoController}
      - eval_time: 11m
        alertname: RegentPartitionsOffline
        exp_alerts:
          - exp_labels: {job: regent, severity: critical}
            exp_annotations: {summary: "Partitions of regent with no leader: 2. Run regent doctor."}
      - eval_time: 11m
        alertname: RegentPartitionsUnderMinIsr
        exp_alerts:
          - exp_labels: {job: regent, severity: critical}
            exp_annotations: {summary: "Partitions of regent that refuse acks=all: 3. Run regent doctor."}
      - eval_time: 15m
        alertname: RegentBrokerDown
        exp_alerts:
          - exp_labels: {job: regent, severity: warning}
            exp_annotations: {summary: "Brokers of regent that are down: 1. Run regent doctor."}
      - eval_time: 20m
        alertname: RegentPartitionsUnderReplicated
        exp_alerts:
          - exp_labels: {job: regent, severity: warning}
            exp_annotations: {summary: "Partitions of regent that lack a copy: 4. Run regent doctor."}
      - eval_time: 20m
        alertname: RegentQuorumAtRisk
        exp_alerts:
          - exp_labels: {job: regent, severity: warning}
            exp_annotations: {summary: The quorum of regent cannot lose another voter. Run regent quorum status.}

  - name: one failover is quiet, and a controller that is gone or keeps changing is not
    interval: 1m
    input_series:
      - {series: 'regent_registered{job="regent",instance="a"}', values: 1 1 0 1x6 0x20}
      - {series: 'regent_controller_elections_total{job="regent",instance="a",reason="seat_empty"}', values: 0+1x40}
      - {series: 'regent_controller_elections_total{job="regent",instance="a",reason="challenge_unanswered"}', values: 0 0 1x17 2+1x20}
      - {series: 'regent_isr_changes_total{job="regent",instance="a",change="shrink"}', values: 0 0 5000x37 5001+1x40}
    alert_rule_test:
      - {eval_time: 2m, alertname: RegentNoController}
      - {eval_time: 14m, alertname: RegentControllerFlapping}
      - {eval_time: 35m, alertname: RegentIsrFlapping}
      - eval_time: 11m
        alertname: RegentNoController
        exp_alerts:
          - exp_labels: {job: regent, severity: critical}
            exp_annotations: {summary: "No broker of regent has a controller, so no leader can be replaced."}
      - eval_time: 30m
        alertname: RegentControllerFlapping
        exp_alerts:
          - exp_labels: {job: regent, severity: warning}
            exp_annotations: {summary: The controller of regent keeps changing. Run regent history --since 15m.}
      - eval_time: 75m
        alertname: RegentIsrFlapping
        exp_alerts:
          - exp_labels: {job: regent, severity: warning}
            exp_annotations: {summary: Replicas of regent keep falling out of sync. Run regent history --since 30m.}

  - name: a possible loss is told for an hour
    interval: 1m
    input_series:
      - {series: 'regent_last_possible_loss_timestamp_seconds{job="regent",instance="a"}', values: 0x9 600x70}
    alert_rule_test:
      - {eval_time: 9m, alertname: RegentPossibleDataLoss}
      - {eval_time: 71m, alertname: RegentPossibleDataLoss}
      - eval_time: 10m
        alertname: RegentPossibleDataLoss
        exp_alerts:
          - exp_labels: {job: regent, severity: critical}
            exp_annotations: {summary: An election in regent may have lost records. Run regent history --since 1h.}

  - name: a move is stalled only when neither bytes nor partitions advance
    interval: 1m
    input_series:
      - {series: 'regent_registered{job="regent",instance="a"}', values: 1x70}
      - {series: 'regent_move_partitions{job="regent",instance="a",state="copying"}', values: 2x70}
      - {series: 'regent_move_partitions{job="regent",instance="a",state="done"}', values: 0x20 1+1x19 20x30}
      - {series: 'regent_move_copied_bytes{job="regent",instance="b"}', values: 0+1000x20 0x50}
    alert_rule_test:
      - {eval_time: 20m, alertname: RegentMoveStalled}
      - {eval_time: 40m, alertname: RegentMoveStalled}
      - eval_time: 60m
        alertname: RegentMoveStalled
        exp_alerts:
          - exp_labels: {job: regent, severity: warning}
            exp_annotations: {summary: A reassignment in regent is copying nothing. Run regent reassign --list.}

  - name: only a group that is far behind and losing ground, also across a change of coordinator
    interval: 1m
    input_series:
      - {series: 'regent_group_lag_records{job="regent",instance="a",group="stuck",topic="t"}', values: 20000+1000x19 stale}
      - {series: 'regent_group_lag_records{job="regent",instance="b",group="stuck",topic="t"}', values: _x20 40000+1000x20}
      - {series: 'regent_group_lag_records{job="regent",instance="a",group="gaining",topic="t"}', values: 90000-1000x40}
      - {series: 'regent_group_lag_records{job="regent",instance="a",group="close",topic="t"}', values: 0+10x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: RegentGroupFallingBehind
        exp_alerts:
          - exp_labels: {job: regent, group: stuck, topic: t, severity: warning}
            exp_annotations: {summary: "Group stuck is 50k records behind in t, and losing ground."}

  - name: one broker's troubles name that broker
    interval: 1m
    input_series:
      - {series: 'up{job="regent",instance="good"}', values: 1x40}
      - {series: 'up{job="regent",instance="bad"}', values: 0x40}
      - {series: 'up{job="other",instance="unrelated"}', values: 0x40}
      - {series: 'regent_ready{instance="good"}', values: 0x20 1x20}
      - {series: 'regent_ready{instance="bad"}', values: 0x40}
      - {series: 'regent_store_reachable{instance="good"}', values: 1x40}
      - {series: 'regent_store_reachable{instance="bad"}', values: 0x40}
      - {series: 'regent_store_latency_seconds{instance="good"}', values: 0.002x40}
      - {series: 'regent_store_latency_seconds{instance="bad"}', values: 2x40}
      - {series: 'regent_disk_full{instance="good"}', values: 0x40}
      - {series: 'regent_disk_full{instance="bad"}', values: 1x40}
      - {series: 'regent_log_dir_size_bytes{instance="good",path="/d"}', values: 1000x40}
      - {series: 'regent_log_dir_free_bytes{instance="good",path="/d"}', values: 110x40}
      - {series: 'regent_log_dir_size_bytes{instance="bad",path="/d"}', values: 1000x40}
      - {series: 'regent_log_dir_free_bytes{instance="bad",path="/d"}', values: 50x40}
      - {series: 'regent_request_duration_seconds_bucket{instance="bad",request="Produce",le="1"}', values: 0+90x40}
      - {series: 'regent_request_duration_seconds_bucket{instance="bad",request="Produce",le="5"}', values: 0+100x40}
      - {series: 'regent_request_duration_seconds_bucket{instance="bad",request="Produce",le="+Inf"}', values: 0+100x40}
      - {series: 'regent_request_duration_seconds_bucket{instance="good",request="Fetch",le="1"}', values: 0x40}
      - {series: 'regent_request_duration_seconds_bucket{instance="good",request="Fetch",le="5"}', values: 0+100x40}
      - {series: 'regent_request_duration_seconds_bucket{instance="good",request="Fetch",le="+Inf"}', values: 0+100x40}
    alert_rule_test:
      - eval_time: 35m
        alertname: RegentBrokerNotScraped
        exp_alerts:
          - exp_labels: {job: regent, instance: bad, severity: warning}
            exp_annotations: {summary: Prometheus gets no metrics from bad.}
      - eval_time: 35m
        alertname: RegentBrokerNotReady
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations: {summary: "bad is not registered, or has not caught up."}
      - eval_time: 35m
        alertname: RegentStoreUnreachable
        exp_alerts:
          - exp_labels: {instance: bad, severity: critical}
            exp_annotations: {summary: bad cannot reach the metadata store.}
      - eval_time: 35m
        alertname: RegentStoreSlow
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations: {summary: "The metadata store takes 2s to answer bad, which delays elections."}
      - eval_time: 35m
        alertname: RegentDiskFull
        exp_alerts:
          - exp_labels: {instance: bad, severity: critical}
            exp_annotations: {summary: "bad is out of disk space, and takes no records."}
      - eval_time: 35m
        alertname: RegentDiskNearlyFull
        exp_alerts:
          - exp_labels: {instance: bad, path: /d, severity: warning}
            exp_annotations: {summary: /d on bad has 5% free.}
      - eval_time: 35m
        alertname: RegentProduceSlow
        exp_alerts:
          - exp_labels: {instance: bad, request: Produce, severity: warning}
            exp_annotations: {summary: bad takes over a second for more than 1% of its writes.}

  - name: what fires goes on firing when serve loses the whole cluster
    interval: 1m
    input_series:
      - {series: 'regent_registered{job="regent",instance="a"}', values: 1x14 0x30}
      - {series: 'regent_serve_stale{job="regent",instance="a",part="metadata"}', values: 0x14 1x30}
      - {series: 'regent_serve_stale{job="regent",instance="a",part="offsets"}', values: 0x14 1x30}
      - {series: 'regent_offline_partitions{job="regent",instance="a"}', values: 2x45}
      - {series: 'regent_brokers{job="regent",instance="a",state="down"}', values: 1x45}
      - {series: 'regent_finding{job="regent",instance="a",code="consumer_stalled",severity="warning",topic="orders",group="billing"}', values: 1x45}
      - {series: 'regent_finding{job="regent",instance="a",code="no_leader",severity="critical",topic="orders",group="billing"}', values: 1x45}
      - {series: 'regent_finding{job="regent",instance="a",code="offsets_expiring",severity="note",topic="orders",group="billing"}', values: 1x45}
    alert_rule_test:
      - {eval_time: 15m, alertname: RegentClusterUnreachable}
      - {eval_time: 9m, alertname: RegentFinding}
      - {eval_time: 40m, alertname: RegentNoController}
      - {eval_time: 40m, alertname: RegentServeStale}
      - eval_time: 16m
        alertname: RegentClusterUnreachable
        exp_alerts:
          - exp_labels: {job: regent, severity: critical}
            exp_annotations: {summary: "No broker of regent answers regent serve."}
      - eval_time: 40m
        alertname: RegentPartitionsOffline
        exp_alerts:
          - exp_labels: {job: regent, severity: critical}
            exp_annotations: {summary: "Partitions of regent with no leader: 2. Run regent doctor."}
      - eval_time: 40m
        alertname: RegentBrokerDown
        exp_alerts:
          - exp_labels: {job: regent, severity: warning}
            exp_annotations: {summary: "Brokers of regent that are down: 1. Run regent doctor."}
      - eval_time: 40m
        alertname: RegentFinding
        exp_alerts:
          - exp_labels: {job: regent, code: consumer_stalled, severity: warning, topic: orders, group: billing}
            exp_annotations: {summary: "The doctor finds consumer_stalled in regent. Run regent doctor."}

  - name: one of two servers is cut off, and the other has a full disk and cannot see a move's bytes
    interval: 1m
    input_series:
      - {series: 'regent_registered{job="regent",instance="a"}', values: 1x30}
      - {series: 'regent_registered{job="regent",instance="cut-off"}', values: 0x30}
      - {series: 'regent_serve_stale{job="regent",instance="a",part="metadata"}', values: 0x30}
      - {series: 'regent_serve_stale{job="regent",instance="cut-off",part="metadata"}', values: 1x30}
      - {series: 'regent_finding{job="regent",instance="cut-off",code="consumer_stalled",severity="warning",topic="orders",group="billing"}', values: 1x30}
      - {series: 'regent_serve_recording{job="regent",instance="a"}', values: 0x30}
      - {series: 'regent_serve_recording{job="regent",instance="cut-off"}', values: 1x30}
      - {series: 'regent_move_partitions{job="regent",instance="a",state="copying"}', values: 1x30}
      - {series: 'regent_log_dir_size_bytes{job="regent",instance="a",broker="2",path="/d"}', values: 1000x30}
      - {series: 'regent_log_dir_free_bytes{job="regent",instance="a",broker="2",path="/d"}', values: 50x30}
    alert_rule_test:
      - {eval_time: 20m, alertname: RegentClusterUnreachable}
      - {eval_time: 20m, alertname: RegentFinding}
      - {eval_time: 20m, alertname: RegentMoveStalled}
      - eval_time: 20m
        alertname: RegentServeStale
        exp_alerts:
          - exp_labels: {job: regent, instance: cut-off, part: metadata, severity: warning}
            exp_annotations: {summary: "cut-off cannot read the metadata of regent, so alerts on them are blind."}
      - eval_time: 20m
        alertname: RegentServeNotRecording
        exp_alerts:
          - exp_labels: {job: regent, instance: a, severity: warning}
            exp_annotations: {summary: "a cannot write its state folder, so its history will have a gap."}
      - eval_time: 20m
        alertname: RegentDiskNearlyFull
        exp_alerts:
          - exp_labels: {job: regent, instance: a, broker: "2", path: /d, severity: warning}
            exp_annotations: {summary: "/d on broker 2 has 5% free."}
