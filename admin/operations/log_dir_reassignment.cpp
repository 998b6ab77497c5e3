#include "admin/operations/log_dir_reassignment.h"

#include <algorithm>
#include <utility>

#include "admin/backend/kafka/throttle_journal.h"
#include "admin/backend/partial_change.h"
#include "admin/backend/polling.h"
#include "admin/operations/reassignment.h"
#include "admin/records/records_backend.h"
#include "admin/snapshot/capabilities.h"
#include "cluster/base/text.h"
#include "cluster/controller/lookup.h"

namespace regent {
namespace {

/// Long enough for a Kafka broker to finish swapping a replica for its copy.
constexpr Duration log_dir_swap_time = 500ms;

BrokerList brokers_named_in(const LogDirPlan& plan) {
  std::set<BrokerId> brokers;
  for (const auto& entry : plan) brokers.insert(entry.first.broker);
  return {brokers.begin(), brokers.end()};
}

Status order_log_dirs(Backend& backend, const LogDirPlan& orders) {
  if (orders.empty()) return {};
  std::vector<ReplicaPlacement> placements;
  placements.reserve(orders.size());
  for (const auto& [replica, path] : orders) {
    placements.push_back({replica.topic, replica.partition, replica.broker, path});
  }
  REGENT_ASSIGN(records, backend.records({}));
  return records->move_replicas(placements);
}

/// Throttles the `copying` brokers. It notes any throttle that an operator keeps on one of the
/// plan's brokers, so that it outlasts these moves.
Status set_log_dir_throttles(Backend& backend, const Snapshot& snapshot,
                             const LogDirRequest& request, const BrokerList& copying) {
  const BrokerList brokers = brokers_named_in(with_a_choice(snapshot, request.plan));
  REGENT_ASSIGN(records, backend.records({}));
  REGENT_ASSIGN(journal, ThrottleJournal::load(backend.identity().cluster_id));
  REGENT_ASSIGN(present, records->log_dir_throttles(brokers));
  const std::string key(log_dir_throttle_key);
  const BrokerList busy = brokers_named_in(log_dir_moves_in_progress(snapshot));
  LogDirThrottles edits;
  for (const BrokerId id : brokers) {
    const std::optional<std::int64_t> throttle =
        contains(copying, id) ? request.throttle : std::nullopt;
    NotedRate noted{id, key};
    const NotedRate* earlier = journal.rate(id, key);
    const auto own = present.find(id);
    if (own != present.end() && earlier != nullptr &&
        own->second.value_or(earlier->value) == earlier->value) {
      noted = *earlier;
    } else if (own != present.end() && !contains(busy, id)) {
      noted = {id, key, own->second.value_or(""), own->second, !own->second};
    } else if (!throttle) {
      continue;
    }
    if (throttle && !noted.left_alone) {
      edits[id] = *throttle > 0 ? std::optional(std::to_string(*throttle)) : noted.displaced;
      noted.value = edits[id].value_or("");
    }
    journal.note(std::move(noted));
  }
  if (const Status saved = journal.save(); !saved && journal.keeps_settings_of_others()) {
    return fail(saved.error().code, "cannot note the throttles to put back afterwards: {}",
                saved.error().message);
  }
  return records->set_log_dir_throttles(edits);
}

/// What the brokers must be told, apart from the replicas that they do not have yet.
struct LogDirOrders {
  LogDirPlan of_new_replicas;
  LogDirPlan of_present_replicas;
  BrokerList copying;
};

LogDirOrders log_dir_orders(const Snapshot& snapshot, const LogDirPlan& plan) {
  LogDirOrders orders;
  for (const auto& [replica, path] : with_a_choice(snapshot, plan)) {
    const ReplicaStatus* now = snapshot.replica(replica.name(), replica.broker);
    if (now == nullptr) {
      orders.of_new_replicas[replica] = path;
      continue;
    }
    if (now->log_dir != path) orders.copying = united(orders.copying, {replica.broker});
    if (now->future_log_dir == path) continue;
    // Regent's broker chooses an empty replica's directory at its first record, unless it is told.
    const bool may_drift = now->size_bytes == 0 &&
                           !snapshot.failed_log_dirs.contains(replica.broker) &&
                           !is_log_dir_cordoned(*snapshot.metadata.broker(replica.broker), path);
    if (now->log_dir != path || !now->future_log_dir.empty() || may_drift) {
      orders.of_present_replicas[replica] = path;
    }
  }
  return orders;
}

/// Refuses before anything starts if a broker could not be told, as in the middle of an upgrade.
Status check_brokers_take_orders(Backend& backend, const Snapshot& snapshot) {
  REGENT_TRY(backend.records({}));
  if (snapshot.is_kafka() || snapshot.metadata.cluster.has_safeguards()) return {};
  return fail(ErrorCode::unsupported,
              "replicas move between log directories only once every broker runs a release that "
              "can do that");
}

bool is_unfinished(const LogDirMove& move) {
  return move.state == MoveState::running || move.state == MoveState::blocked;
}

std::int64_t count_elsewhere(const std::vector<LogDirMove>& moves) {
  return std::ranges::count_if(moves, [](const LogDirMove& move) {
    return move.state == MoveState::mismatch && move.log_dir && !move.future_log_dir;
  });
}

}  // namespace

Result<JobStarted> start_reassignment_with_log_dirs(Backend& backend, const Snapshot& snapshot,
                                                    const StartReassignment& request,
                                                    const LogDirRequest& log_dirs,
                                                    const std::optional<std::string>& rollback_file,
                                                    bool followed) {
  if (with_a_choice(snapshot, log_dirs.plan).empty()) {
    return start_reassignment(backend, request, rollback_file, followed);
  }
  REGENT_TRY(check_log_dir_plan(snapshot, log_dirs.plan, log_dirs.additional));
  const LogDirOrders orders = log_dir_orders(snapshot, log_dirs.plan);
  if (!orders.of_new_replicas.empty() || !orders.of_present_replicas.empty()) {
    REGENT_TRY(check_brokers_take_orders(backend, snapshot));
  }
  StartReassignment trial = request;
  trial.dry_run = true;
  REGENT_ASSIGN(checked, ask_with_retry(backend, trial));
  if (request.dry_run) return std::move(checked);
  if (rollback_file) {
    REGENT_TRY(save_rollback(backend, *rollback_file, checked.current, request.partitions,
                             log_dir_rollback(snapshot, request.partitions, log_dirs.plan)));
  }
  const auto start = [&]() -> Result<JobStarted> {
    REGENT_TRY(set_log_dir_throttles(backend, snapshot, log_dirs, orders.copying));
    // These go first, so that no new replica is made in one directory and then copied to another.
    REGENT_TRY(order_log_dirs(backend, orders.of_new_replicas));
    REGENT_ASSIGN(started, start_reassignment(backend, request, std::nullopt, followed));
    const Status ordered = order_log_dirs(backend, orders.of_present_replicas);
    if (ordered) return std::move(started);
    return fail(
        ErrorCode::failed,
        "{}. Other moves of the plan may have started: `regent reassign --list` shows them, "
        "and running this again starts the rest",
        ordered.error().message);
  };
  Result<JobStarted> outcome = start();
  // If this fails too, `doctor` reports the leftovers.
  if (!outcome) {
    (void)release_log_dir_throttles(backend, snapshot, log_dirs.plan, OthersThrottles::keep);
  }
  return outcome;
}

Status start_log_dir_moves(Backend& backend, const LogDirPlan& plan, bool additional,
                           bool dry_run) {
  REGENT_ASSIGN(snapshot, backend.snapshot({.statuses = true, .brief = true}));
  for (const auto& [replica, path] : plan) {
    REGENT_TRY(find_broker(snapshot.metadata, replica.broker));
    if (snapshot.metadata.partition(replica.name()) != nullptr) continue;
    return fail(ErrorCode::unknown_partition, "there is no partition {}",
                printable(to_string(replica.name())));
  }
  REGENT_TRY(check_log_dir_plan(snapshot, plan, additional));
  REGENT_TRY(check_brokers_take_orders(backend, snapshot));
  if (dry_run) return {};
  return perhaps_partly_made(order_log_dirs(backend, with_a_choice(snapshot, plan)));
}

Result<std::vector<LogDirMove>> check_log_dir_moves(Backend& backend, const Snapshot& snapshot,
                                                    const LogDirPlan& plan,
                                                    const Progress& partitions) {
  if (!with_a_choice(snapshot, plan).empty()) {
    REGENT_TRY(require_known(snapshot, Withheld::log_dirs));
  }
  std::vector<LogDirMove> moves = log_dir_progress(snapshot, plan, partitions);
  if (count_elsewhere(moves) == 0) return moves;
  backend.clock().sleep_until(backend.clock().now() + log_dir_swap_time);
  REGENT_ASSIGN(later, backend.snapshot({.statuses = true, .brief = true}));
  return log_dir_progress(later, plan, partitions);
}

Result<std::vector<LogDirMove>> wait_for_log_dir_moves(
    Backend& backend, const LogDirPlan& plan, const Progress& partitions, LogDirPlan new_replicas,
    std::optional<Duration> timeout, const Callback<const std::vector<LogDirMove>&>& report) {
  std::optional<std::vector<LogDirMove>> latest;
  const auto read = [&](const Snapshot& snapshot) -> Result<bool> {
    REGENT_ASSIGN(moves, check_log_dir_moves(backend, snapshot, plan, partitions));
    LogDirPlan astray;
    for (LogDirMove& move : moves) {
      if (!move.log_dir || new_replicas.erase(move.replica()) == 0) continue;
      if (move.state != MoveState::mismatch || move.future_log_dir) continue;
      astray[move.replica()] = move.target;
      move.state = MoveState::running;
    }
    REGENT_TRY(order_log_dirs(backend, astray));
    latest = std::move(moves);
    report(*latest);
    return std::ranges::none_of(*latest, is_unfinished);
  };
  const Polling polling{.timeout = timeout,
                        .waiting_for = "the moves between log directories",
                        .interval = 2 * backend.polling_interval()};
  const auto ended = wait_for_snapshot(backend, {.statuses = true, .brief = true}, polling, read);
  if (!ended && (ended.error().code != ErrorCode::timed_out || !latest)) return ended.error();
  return std::move(*latest);
}

Result<LogDirPlan> cancel_log_dir_moves(Backend& backend, const Snapshot& snapshot,
                                        const LogDirPlan& plan, bool dry_run) {
  LogDirPlan staying;
  for (const auto& entry : plan) {
    const ReplicaStatus* now = snapshot.replica(entry.first.name(), entry.first.broker);
    if (now == nullptr || now->future_log_dir.empty()) continue;
    if (!cannot_turn_back(snapshot, entry.first)) staying[entry.first] = now->log_dir;
  }
  // A replica that arrived before the order did is now on its way back, so that is stopped in turn.
  constexpr int most_rounds = 3;
  LogDirPlan orders = dry_run ? LogDirPlan() : staying;
  for (int round = 0; round < most_rounds && !orders.empty(); ++round) {
    REGENT_TRY(order_log_dirs(backend, orders));
    REGENT_ASSIGN(later, backend.snapshot({.statuses = true, .brief = true}));
    for (const auto& entry : std::exchange(orders, {})) {
      const ReplicaStatus* now = later.replica(entry.first.name(), entry.first.broker);
      if (now == nullptr || now->future_log_dir.empty()) continue;
      orders[entry.first] = staying[entry.first] = now->log_dir;
    }
  }
  return staying;
}

Result<BrokerList> release_log_dir_throttles(Backend& backend, const Snapshot& snapshot,
                                             const LogDirPlan& plan, OthersThrottles others) {
  const std::string key(log_dir_throttle_key);
  REGENT_ASSIGN(journal, ThrottleJournal::load(backend.identity().cluster_id));
  BrokerList brokers = brokers_named_in(with_a_choice(snapshot, plan));
  // No job or list tells of a move between directories once it has ended, but the journal does.
  for (const BrokerId id : without(journal.brokers_with(key), brokers)) {
    const NotedRate& noted = *journal.rate(id, key);
    if (!noted.left_alone && noted.displaced != noted.value) brokers.push_back(id);
  }
  if (brokers.empty()) return BrokerList();
  REGENT_ASSIGN(records, backend.records({}));
  BrokerList idle;
  for (const auto& [id, directories] :
       records->log_directories({brokers.begin(), brokers.end()}, {})) {
    const auto is_copying = [](const DirectoryContents& directory) {
      return std::ranges::any_of(directory.replicas, &StoredReplica::is_future);
    };
    if (directories && std::ranges::none_of(*directories, is_copying)) idle.push_back(id);
  }
  REGENT_ASSIGN(present, records->log_dir_throttles(idle));
  LogDirThrottles edits;
  BrokerList released;
  for (const auto& [id, value] : present) {
    const NotedRate* noted = journal.rate(id, key);
    if (noted == nullptr ? others == OthersThrottles::keep
                         : noted->left_alone || value.value_or(noted->value) != noted->value ||
                               noted->displaced == noted->value) {
      continue;
    }
    edits[id] = noted != nullptr ? noted->displaced : std::nullopt;
    released.push_back(id);
  }
  REGENT_TRY(records->set_log_dir_throttles(edits));
  for (const BrokerId id : idle) {
    // The note of an operator's throttle stays, so that the next --verify leaves that alone too.
    const auto own = edits.contains(id) ? edits[id] : std::nullopt;
    if (own) {
      journal.note(NotedRate{id, key, *own, own});
    } else if (edits.contains(id) || !present.contains(id)) {
      journal.forget(id, key);
    }
  }
  (void)journal.save();
  return released;
}

}  // namespace regent
