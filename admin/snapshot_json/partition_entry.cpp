#include "admin/snapshot_json/document.h"

#include "cluster/base/json.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

Status read_replica_logs(const Json& logs, PartitionObservation& observed) {
  if (!logs.is_array()) return json_detail::expected("an array", logs);
  for (const Json& log : logs) {
    if (!log.contains("broker")) return json_detail::expected("an object with a broker", log);
    BrokerId broker{};
    REGENT_TRY(read_json_key(log, "broker", broker));
    ReplicaStatus& replica = observed.replicas[broker];
    REGENT_TRY(read_json(log, replica));
    REGENT_TRY(read_json(log, replica.end));
  }
  return {};
}

bool has_repeats(const BrokerList& brokers) {
  for (auto at = brokers.begin(); at != brokers.end(); ++at) {
    if (std::find(brokers.begin(), at, *at) != at) return true;
  }
  return false;
}

/// Why the entry cannot be true; empty if it can.
std::string contradiction_in(const PartitionEntry& entry) {
  const PartitionState& state = entry.state;
  if (entry.name.topic.empty()) return "the topic has no name";
  if (entry.name.partition < 0) return "partitions are numbered from 0";
  if (state.replicas.empty()) return "it has no replicas";
  if (raw(*std::min_element(state.replicas.begin(), state.replicas.end())) < 0) {
    return "a replica's broker id is negative";
  }
  const std::pair<std::string_view, const BrokerList*> lists[] = {
      {"replicas", &state.replicas}, {"isr", &state.isr},
      {"elr", &state.elr},           {"last_known_elr", &state.last_known_elr},
      {"adding", &entry.adding},     {"removing", &entry.removing}};
  for (const auto& [key, brokers] : lists) {
    if (has_repeats(*brokers)) return fmt::format("{} lists a broker twice", key);
    for (const BrokerId broker : *brokers) {
      if (contains(state.replicas, broker)) continue;
      return fmt::format("{} lists broker {}, which is not among its replicas {}", key, broker,
                         to_string(state.replicas));
    }
  }
  if (state.leader && !contains(entry.has_isr ? state.isr : state.replicas, *state.leader)) {
    return fmt::format("its leader {} is not in its {}", *state.leader,
                       entry.has_isr ? "isr" : "replicas");
  }
  const auto& move = state.reassignment;
  if (move && (move->original.empty() || move->target.empty())) {
    return "its reassignment needs both original and target replicas";
  }
  // A retargeted move may be both adding and removing a replica of its old target.
  if (!move && !among(entry.adding, entry.removing).empty()) {
    return "it is adding and removing one broker";
  }
  const auto is_all = [&](const BrokerList& some) { return some.size() == state.replicas.size(); };
  if (is_all(entry.adding) || is_all(state.adding())) return "every replica is being added";
  if (is_all(entry.removing) || is_all(state.removing())) return "every replica is being removed";
  if (entry.observed.size_bytes.value_or(0) < 0) return "its size is negative";
  if (entry.observed.bytes_in_per_second.value_or(0) < 0 ||
      entry.observed.bytes_out_per_second.value_or(0) < 0 ||
      entry.observed.records_in_per_second.value_or(0) < 0) {
    return "a rate of it is negative";
  }
  if (entry.observed.start_offset.value_or(0) < 0) return "its start_offset is negative";
  if (entry.observed.end_offset.value_or(INT64_MAX) < entry.observed.start_offset.value_or(0)) {
    return "its end_offset is before its start";
  }
  return state.min_isr < 1 ? "its min_isr is below 1" : "";
}

}  // namespace

Result<PartitionEntry> read_partition_entry(const Json& json) {
  PartitionEntry entry;
  REGENT_TRY(read_json(json, entry.name));
  for (const char* key : {"topic", "partition", "replicas"}) {
    if (!json.contains(key)) {
      return fail(ErrorCode::invalid_input, "expected the key \"{}\"", key);
    }
  }
  REGENT_TRY(read_json(json, entry.state));
  REGENT_TRY(read_json_key(json, "adding", entry.adding));
  REGENT_TRY(read_json_key(json, "removing", entry.removing));
  REGENT_TRY(read_json_key(json, "size_bytes", entry.observed.size_bytes));
  REGENT_TRY(read_json_key(json, "bytes_in_per_second", entry.observed.bytes_in_per_second));
  REGENT_TRY(read_json_key(json, "bytes_out_per_second", entry.observed.bytes_out_per_second));
  REGENT_TRY(read_json_key(json, "records_in_per_second", entry.observed.records_in_per_second));
  REGENT_TRY(read_json_key(json, "start_offset", entry.observed.start_offset));
  REGENT_TRY(read_json_key(json, "end_offset", entry.observed.end_offset));
  REGENT_TRY(read_json_key(json, "first_write", entry.observed.first_write));
  REGENT_TRY(read_json_key(json, "last_write", entry.observed.last_write));
  REGENT_TRY(read_json_key(json, "eligible_without_copy", entry.observed.eligible_without_copy));
  if (const auto logs = json.find("logs"); logs != json.end()) {
    const Status read = read_replica_logs(*logs, entry.observed);
    if (!read) return json_detail::inside("logs", read.error());
  }
  if (entry.state.leader == no_broker_id) entry.state.leader.reset();
  entry.has_leader = json.contains("leader");
  entry.has_isr = json.contains("isr");
  entry.has_min_isr = json.contains("min_isr");
  return entry;
}

Status check_partition_entry(const PartitionEntry& entry) {
  const std::string contradiction = contradiction_in(entry);
  if (contradiction.empty()) return {};
  return fail(ErrorCode::invalid_input, "partition {}: {}", printable(to_string(entry.name)),
              contradiction);
}

void fill_in_leader_and_isr(PartitionEntry& entry, const Metadata& metadata) {
  if (entry.has_leader && entry.has_isr) return;
  PartitionState& state = entry.state;
  const bool leaderless = entry.has_leader && !state.leader;
  for (const BrokerId broker : state.replicas) {
    const bool in_sync = metadata.is_up(broker) && !contains(entry.adding, broker);
    if (!entry.has_isr && !leaderless && (in_sync || broker == state.leader)) {
      state.isr.push_back(broker);
    }
  }
  if (entry.has_leader) return;
  // A drained or stopping broker leads only where nobody else can.
  for (const bool willing_only : {true, false}) {
    for (const BrokerId id : among(state.replicas, state.isr)) {
      const BrokerRecord& broker = *metadata.broker(id);
      const bool willing = broker.liveness == Liveness::live && !broker.drained;
      if (!state.leader && (willing_only ? willing : broker.is_up())) state.leader = id;
    }
  }
}

}  // namespace regent
