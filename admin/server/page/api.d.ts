// What the page reads of schemas/overview.schema.json.

type Severity = "critical" | "warning" | "note";
type Health = "offline" | "under_min_isr" | "under_replicated" | "moving" | "healthy";

interface PartitionName {
  topic: string;
  partition: number;
}

interface Broker {
  id: number;
  rack: string | null;
  address: string;
  admin_url: string;
  state: "live" | "drained" | "stopping" | "down";
  silent: boolean;
  since: string;
  stop_reason: string;
  disk_full: boolean;
  fullest_directory: { path: string; total_bytes: number; free_bytes: number } | null;
  leaders: number;
  replicas: number;
  out_of_sync: number;
}

interface Topic {
  name: string;
  health: string;
}

interface WayOut {
  description: string;
  cost: string;
  command: string | null;
  lossless: boolean;
}

interface AbridgedFinding {
  finding: {
    code: string;
    severity: Severity;
    summary: string;
    since: string | null;
    since_at_least: boolean;
    group: string | null;
    evidence: string[];
    brokers: number[];
    partitions: PartitionName[];
    options: WayOut[];
  };
  partition_count: number;
  abridged: boolean;
}

interface Move extends PartitionName {
  queued: boolean;
  target: number[];
  bytes_total: number | null;
  bytes_done: number | null;
  blocked_by: { message: string } | null;
}

interface Job {
  id: number;
  throttle: number | null;
  requested_by: string;
  started: string;
}

interface Moves {
  progress: {
    bytes_total: number | null;
    bytes_done: number | null;
    time_left_ms: number | null;
    jobs: Job[];
    partitions: Move[];
  };
  unfinished: number;
  blocked: number;
}

interface TimelineEntry {
  time: string;
  kind: "leader" | "controller" | "broker" | "request" | "gap";
  reason: string;
  broker: number | null;
  from: number[];
  to: number[];
  count: number;
  partitions: PartitionName[];
  possible_loss: boolean;
  detail: string;
  requested_by: string;
  inferred: boolean;
  after: string | null;
}

interface Watch {
  now: string;
  read_at: string | null;
  out_of_reach: boolean;
  problem: string;
  recording_problem: string;
}

interface Overview {
  cluster_id: string;
  kind: "regent" | "apache_kafka";
  watch: Watch | null;
  answered_by: number | null;
  taken_at: string;
  stale: boolean;
  controller: number | null;
  store: { kind: string; reachable: boolean; latency_ms: number | null } | null;
  kraft: { voters: number[]; absent: number[] } | null;
  brokers: Broker[];
  topics: Topic[];
  findings: AbridgedFinding[];
  findings_omitted: number;
  not_checked: string[];
  moves: Moves;
  timeline: TimelineEntry[] | null;
}

interface Replica {
  broker: number;
  up: boolean;
  silent: boolean;
  in_sync: boolean;
  eligible: boolean;
  adding: boolean;
  removing: boolean;
  end_offset: number | null;
  size_bytes: number | null;
}

interface PartitionDetail extends PartitionName {
  stale: boolean;
  health: Health;
  leader: number | null;
  leader_reason: string;
  leader_since: string;
  min_isr: number;
  replicas: Replica[];
}

interface Amount {
  value: number;
  at_least: boolean;
}

interface BrokerLoad {
  id: number;
  size_bytes: Amount | null;
  bytes_in_per_second: Amount | null;
  bytes_out_per_second: Amount | null;
}

interface TopicLoad {
  name: string;
  size_bytes: Amount | null;
  bytes_in_per_second: Amount | null;
  bytes_out_per_second: Amount | null;
}

interface GroupLoad {
  name: string;
  state: string | null;
  members: number | null;
  topics: string[];
  lag: Amount | null;
  lag_ms: Amount | null;
  advancing: boolean | null;
}

interface Dashboard {
  measured_at: string | null;
  stale: boolean;
  window_ms: number | null;
  brokers: BrokerLoad[];
  topics: TopicLoad[];
  groups: GroupLoad[] | null;
  group_gaps: string[];
}

type Figure =
  | "brokers_down"
  | "offline"
  | "under_min_isr"
  | "under_replicated"
  | "bytes_in_per_second"
  | "bytes_out_per_second"
  | "lag_records";

type TrendSeries = { start: string; step_ms: number } & Record<Figure, (number | null)[]>;

interface TrendCharts {
  fine: TrendSeries;
  coarse: TrendSeries;
}
