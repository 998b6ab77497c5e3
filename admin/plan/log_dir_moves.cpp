#include "admin/plan/log_dir_moves.h"

#include <algorithm>

#include "admin/plan/summary.h"
#include "admin/rules/rules.h"
#include "admin/snapshot/capabilities.h"
#include "cluster/base/bytes.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"
#include "cluster/config/settings.h"

namespace regent {
namespace {

constexpr std::int64_t gibibyte_of_disk = 1024 * mebibyte;
constexpr std::string_view or_any_directory = R"(Name another directory, or "any")";

const std::string& eventual_log_dir(const ReplicaStatus& replica) {
  return replica.future_log_dir.empty() ? replica.log_dir : replica.future_log_dir;
}

Status check_log_dir(const Snapshot& snapshot, const ReplicaName& replica,
                     const std::string& path) {
  const BrokerId id = replica.broker;
  const BrokerRecord* record = snapshot.metadata.broker(id);
  if (record == nullptr || is_only_log_dir(snapshot, id, path)) return {};
  REGENT_TRY(require_known(snapshot, Withheld::log_dirs));
  const auto refuse = [&](ErrorCode code, std::string_view why, std::string_view way_out) {
    return fail(code, "{} cannot be put in {}: {}. {}", name_replica(replica), printable(path), why,
                way_out);
  };
  const auto status = snapshot.statuses.find(id);
  if (status == snapshot.statuses.end()) {
    return refuse(ErrorCode::broker_down, "the broker has not said what its directories hold",
                  R"(Try again when it answers, or write "any")");
  }
  const ReplicaStatus* now = snapshot.replica(replica.name(), id);
  if (now != nullptr && now->log_dir == path && cannot_turn_back(snapshot, replica)) {
    return refuse(
        ErrorCode::unsafe,
        "it is on its way out of there, and Kafka turns no move back into a cordoned directory",
        fmt::format("Take that out of {} first", cordon_key));
  }
  if (now != nullptr && (now->log_dir == path || now->future_log_dir == path)) return {};
  const std::vector<std::string>& failed = failed_log_dirs_of(snapshot, id);
  if (std::ranges::count(failed, path) > 0) {
    return refuse(ErrorCode::unsafe, "that directory has failed", or_any_directory);
  }
  // Kafka's LogManager.getOrCreateLog makes no copy while any of the broker's directories is
  // offline.
  if (!failed.empty()) {
    return refuse(ErrorCode::unsafe,
                  fmt::format("the broker makes no copy while {} has failed", printable(failed[0])),
                  "Restart it with that disk mended, or without it");
  }
  if (is_log_dir_cordoned(*record, path)) {
    return refuse(ErrorCode::unsafe, fmt::format("{} closes that directory", cordon_key),
                  or_any_directory);
  }
  // A rehearsal's broker only goes by the names of the directories that it imitates.
  if (!status->second.directories.empty() && usage_of(snapshot, id, path) == nullptr) {
    return refuse(ErrorCode::unsafe, "the broker does not report that directory", or_any_directory);
  }
  return {};
}

LogDirMove read_log_dir_move(const Snapshot& snapshot, const ReplicaName& replica,
                             const std::string& target, bool partition_is_moving) {
  LogDirMove move{replica.topic, replica.partition, replica.broker, MoveState::mismatch, target};
  const PartitionState* state = snapshot.metadata.partition(replica.name());
  const bool is_assigned = state != nullptr && contains(state->replicas, replica.broker);
  const ReplicaStatus* now = snapshot.replica(replica.name(), replica.broker);
  if (now != nullptr && now->damaged && now->log_dir.empty()) return move;
  if (is_assigned && is_only_log_dir(snapshot, replica.broker, target)) {
    move.log_dir = target;
    move.state = MoveState::done;
  } else if (is_assigned && now != nullptr && !now->log_dir.empty()) {
    move.log_dir = now->log_dir;
    if (!now->future_log_dir.empty()) move.future_log_dir = now->future_log_dir;
    if (eventual_log_dir(*now) != target) return move;
    move.state = move.future_log_dir ? MoveState::running : MoveState::done;
    move.bytes_total = now->size_bytes;
    move.bytes_done =
        move.future_log_dir ? std::min(now->future_size_bytes, now->size_bytes) : now->size_bytes;
  } else if (partition_is_moving) {
    move.state = MoveState::running;
  } else if (is_assigned) {
    move.state = MoveState::blocked;
  }
  return move;
}

}  // namespace

std::string name_replica(const ReplicaName& replica) {
  return fmt::format("{} on broker {}", printable(to_string(replica.name())), replica.broker);
}

LogDirPlan log_dir_moves_in_progress(const Snapshot& snapshot) {
  LogDirPlan moves;
  for (const auto& [name, observed] : snapshot.observed) {
    for (const auto& [id, replica] : observed.replicas) {
      if (replica.future_log_dir.empty()) continue;
      moves[{name.topic, name.partition, id}] = replica.future_log_dir;
    }
  }
  return moves;
}

bool is_only_log_dir(const Snapshot& snapshot, BrokerId broker, const std::string& path) {
  const BrokerRecord* record = snapshot.metadata.broker(broker);
  return record != nullptr && record->log_dirs.size() == 1 && record->log_dirs.front() == path;
}

LogDirPlan with_a_choice(const Snapshot& snapshot, LogDirPlan plan) {
  std::erase_if(plan, [&](const auto& entry) {
    return is_only_log_dir(snapshot, entry.first.broker, entry.second);
  });
  return plan;
}

const DirectoryUsage* usage_of(const Snapshot& snapshot, BrokerId broker, const std::string& path) {
  const auto status = snapshot.statuses.find(broker);
  if (status == snapshot.statuses.end()) return nullptr;
  const std::vector<DirectoryUsage>& directories = status->second.directories;
  const auto found = std::ranges::find(directories, path, &DirectoryUsage::path);
  return found == directories.end() || found->total_bytes <= 0 ? nullptr : &*found;
}

std::int64_t room_for_copies(const DirectoryUsage& usage) {
  const std::int64_t kept_free = std::min(usage.total_bytes / 20, gibibyte_of_disk);
  return std::max<std::int64_t>(0, usage.free_bytes - kept_free);
}

std::int64_t low_space_bytes(const DirectoryUsage& usage) {
  return std::clamp(10 * gibibyte_of_disk, usage.total_bytes / 20, usage.total_bytes / 10);
}

bool cannot_turn_back(const Snapshot& snapshot, const ReplicaName& replica) {
  const ReplicaStatus* now = snapshot.replica(replica.name(), replica.broker);
  const BrokerRecord* record = snapshot.metadata.broker(replica.broker);
  return snapshot.kafka.cordons && now != nullptr && record != nullptr &&
         !now->future_log_dir.empty() && is_log_dir_cordoned(*record, now->log_dir);
}

Status check_log_dir_plan(const Snapshot& snapshot, const LogDirPlan& plan, bool additional) {
  if (plan.empty()) return {};
  std::set<std::pair<BrokerId, std::string>> receiving;
  std::vector<std::string> retargeted;
  for (const auto& [replica, path] : plan) {
    REGENT_TRY(check_log_dir(snapshot, replica, path));
    const ReplicaStatus* now = snapshot.replica(replica.name(), replica.broker);
    if (now != nullptr && eventual_log_dir(*now) == path) continue;
    if (now != nullptr && !now->future_log_dir.empty()) retargeted.push_back(name_replica(replica));
    if (now != nullptr && now->log_dir == path) continue;
    if (!is_only_log_dir(snapshot, replica.broker, path)) receiving.emplace(replica.broker, path);
  }
  // Kafka runs all copies at once, so what is to leave a directory makes no room in time.
  const LogDirSummary summary = summarise_log_dirs(snapshot, plan);
  for (const LogDirChange& change : summary.directories) {
    const DirectoryUsage* usage = usage_of(snapshot, change.broker, change.path);
    if (usage == nullptr || !receiving.contains({change.broker, change.path})) continue;
    if (change.bytes_in <= room_for_copies(*usage)) continue;
    return fail(ErrorCode::unsafe,
                "{} on broker {} is too full: it is to receive {}, and has room for {} of the {} "
                "that are free. Free some space there, or move fewer replicas at a time",
                printable(change.path), change.broker, format_bytes(change.bytes_in),
                format_bytes(room_for_copies(*usage)), format_bytes(usage->free_bytes));
  }
  if (additional || retargeted.empty()) return {};
  return fail(ErrorCode::reassignment_in_progress,
              "{} {} on the way to another log directory. Give --additional to change that",
              join_some(retargeted), retargeted.size() == 1 ? "is" : "are");
}

LogDirPlan log_dir_rollback(const Snapshot& snapshot, const std::vector<Assignment>& partitions,
                            const LogDirPlan& plan) {
  LogDirPlan back;
  if (with_a_choice(snapshot, plan).empty()) return back;
  for (const Assignment& line : partitions) {
    const PartitionState* state = snapshot.metadata.partition(line.name());
    if (state == nullptr) continue;
    for (const BrokerId id : without(state->replicas, state->adding())) {
      const ReplicaName replica{line.topic, line.partition, id};
      const ReplicaStatus* now = snapshot.replica(line.name(), id);
      const BrokerRecord* record = snapshot.metadata.broker(id);
      if (now == nullptr || now->log_dir.empty() || record == nullptr) continue;
      if (record->log_dirs.size() < 2) continue;
      const auto wanted = plan.find(replica);
      const bool moves = wanted != plan.end() && wanted->second != now->log_dir;
      if (moves || !contains(line.replicas, id)) back[replica] = now->log_dir;
    }
  }
  return back;
}

LogDirSummary summarise_log_dirs(const Snapshot& snapshot, const LogDirPlan& plan,
                                 std::optional<std::int64_t> throttle, const BrokerList& also) {
  std::set<BrokerId> brokers(also.begin(), also.end());
  for (const auto& entry : plan) brokers.insert(entry.first.broker);
  // Paths that no broker lists gather here too, but are not reported.
  std::map<BrokerId, std::map<std::string, LogDirChange>> changes;
  std::map<BrokerId, std::int64_t> copied_by;
  LogDirSummary summary;
  for (const auto& [name, observed] : snapshot.observed) {
    for (const auto& [id, now] : observed.replicas) {
      if (!brokers.contains(id) || now.log_dir.empty()) continue;
      const auto wanted = plan.find({name.topic, name.partition, id});
      const std::string& target = wanted != plan.end() ? wanted->second : eventual_log_dir(now);
      const PartitionState* state = snapshot.metadata.partition(name);
      const bool is_arriving =
          state != nullptr && state->reassignment && contains(state->adding(), id);
      const std::int64_t size =
          std::max(now.size_bytes, is_arriving ? observed.size_bytes.value_or(0) : 0);
      changes[id][eventual_log_dir(now)].bytes_before += size;
      changes[id][target].bytes_after += size;
      changes[id][target].bytes_in += size - now.size_bytes;
      if (target == now.log_dir || is_only_log_dir(snapshot, id, target)) continue;
      const std::int64_t there = target == now.future_log_dir ? now.future_size_bytes : 0;
      const std::int64_t left = std::max<std::int64_t>(0, now.size_bytes - there);
      changes[id][target].bytes_in += left;
      if (wanted == plan.end()) continue;
      ++summary.moves;
      summary.bytes += left;
      copied_by[id] += left;
    }
  }
  for (const auto& [replica, path] : plan) {
    if (snapshot.replica(replica.name(), replica.broker) != nullptr) continue;
    const std::int64_t size = size_of(snapshot, replica.name()).value_or(0);
    changes[replica.broker][path].bytes_after += size;
    changes[replica.broker][path].bytes_in += size;
  }
  for (const auto& [id, record] : snapshot.metadata.brokers) {
    if (!brokers.contains(id) || !snapshot.statuses.contains(id)) continue;
    for (const std::string& path : record.log_dirs) {
      LogDirChange& change = summary.directories.emplace_back(changes[id][path]);
      change.broker = id;
      change.path = path;
      if (const DirectoryUsage* usage = usage_of(snapshot, id, path)) {
        change.total_bytes = usage->total_bytes;
        change.free_bytes = usage->free_bytes;
      }
    }
  }
  if (throttle.value_or(0) <= 0) return summary;
  summary.throttle = throttle;
  summary.duration_ms = Duration();
  for (const auto& entry : copied_by) {
    summary.duration_ms = std::max(*summary.duration_ms, time_to_copy(entry.second, *throttle));
  }
  return summary;
}

std::vector<LogDirMove> log_dir_progress(const Snapshot& snapshot, const LogDirPlan& plan,
                                         const Progress& partitions) {
  std::set<TopicPartition> moving;
  for (const MoveProgress& move : partitions.partitions) {
    if (move.state == MoveState::running || move.state == MoveState::blocked) {
      moving.insert({move.topic, move.partition});
    }
  }
  std::vector<LogDirMove> moves;
  moves.reserve(plan.size());
  for (const auto& [replica, path] : plan) {
    moves.push_back(read_log_dir_move(snapshot, replica, path, moving.contains(replica.name())));
  }
  std::ranges::stable_sort(moves, {}, &LogDirMove::broker);
  return moves;
}

MoveState state_of(const std::vector<LogDirMove>& moves) {
  MoveState state = MoveState::done;
  for (const LogDirMove& move : moves) state = std::max(state, move.state);
  return state;
}

}  // namespace regent
