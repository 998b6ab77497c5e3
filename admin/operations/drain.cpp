#include "admin/operations/drain.h"

#include <algorithm>

#include "admin/backend/polling.h"
#include "admin/operations/elections.h"
#include "admin/operations/state_file.h"
#include "admin/rules/draining.h"
#include "admin/rules/rules.h"
#include "admin/snapshot/capabilities.h"
#include "admin/wording/wording.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/controller/lookup.h"

namespace regent {
namespace {

constexpr std::int32_t drain_state_version = 1;
/// How long to keep planning again while others change the same partitions.
constexpr Duration drain_replanning_limit = 1min;

AlterConfigs drain_mark(BrokerId broker, bool drained) {
  AlterConfigs change{.scope = ConfigScope::cluster};
  if (drained) change.set[drain_mark_key(broker)] = "true";
  if (!drained) change.remove = {drain_mark_key(broker)};
  return change;
}

class ReorderingDrain {
 public:
  /// `file` is null in a dry run.
  ReorderingDrain(Backend& backend, const DrainBroker& request, const StateFile* file,
                  DrainReport& report)
      : backend_(backend),
        request_(request),
        file_(file),
        report_(report),
        heading_{"drain", drain_state_version, backend.identity().cluster_id} {}

  Status run(const Snapshot& first) {
    REGENT_TRY(heading_.read(*report_.state_file,
                             [&](const Json& json) { return read_json(json, record_); }));
    report_.was_drained = is_drained(first, record_, request_.broker);
    const DrainRecord earlier = record_;
    Status outcome = reorder_and_elect();
    // The record of a drain that was refused would pass for one that was made.
    if (!outcome && outcome.error().code == ErrorCode::not_authorized && has_saved_ &&
        !may_have_changed_) {
      REGENT_TRY(save(earlier));
    }
    return outcome;
  }

 private:
  Status reorder_and_elect() {
    // Every attempt plans afresh, since resending an old list could undo someone's reassignment.
    REGENT_TRY(poll_until(backend_.clock(),
                          {drain_replanning_limit, "the partitions to stop changing"},
                          [&] { return reorder(); }));
    return elect();
  }

  template <class Request>
  Result<typename Request::Reply> change(Request request) {
    auto reply = backend_.ask(std::move(request));
    may_have_changed_ =
        may_have_changed_ || reply || reply.error().code != ErrorCode::not_authorized;
    return reply;
  }

  Result<bool> reorder() {
    REGENT_ASSIGN(snapshot, current_snapshot(backend_, {.brief = true, .probe_brokers = true}));
    snapshot_ = std::move(snapshot);
    REGENT_TRY(rules_of(snapshot_)->require_understood());
    for (const Withheld part :
         {Withheld::reassignments, Withheld::topic_configs, Withheld::broker_configs}) {
      REGENT_TRY(require_known(snapshot_, part));
    }
    REGENT_TRY(find_broker(snapshot_.metadata, request_.broker));
    plan_ = (request_.drained ? plan_drain : plan_undrain)(snapshot_, record_, request_.broker);
    REGENT_TRY(check_not_cordoned());
    if (!request_.drained) REGENT_TRY(check_all_restorable());
    report_.lists_reordered = std::max(report_.lists_reordered, std::ssize(plan_.reorderings));
    report_.by_share = report_.by_share || plan_.by_share;
    report_.left = plan_.left;
    if (request_.dry_run) return true;

    // The record is written first and removed last, so that no interruption loses the old order.
    if (request_.drained) {
      REGENT_TRY(save(plan_.record));
      REGENT_TRY(mark());
    }
    REGENT_ASSIGN(sent, send_lists());
    if (!sent || request_.drained) return sent;
    REGENT_TRY(forget_drain(backend_, snapshot_, request_.broker));
    may_have_changed_ = true;
    REGENT_TRY(save(plan_.record));
    return true;
  }

  /// An undrain forgets the old order, so it must not pass over lists that it could restore later.
  Status check_all_restorable() const {
    std::vector<TopicPartition> names;
    for (const LeftPartition& left : plan_.left) {
      if (left.reason == DrainObstacle::no_leader || left.reason == DrainObstacle::cordoned) {
        names.push_back({left.topic, left.partition});
      }
    }
    if (names.empty()) return {};
    return fail(ErrorCode::unsafe,
                "the order of {} cannot be put back while {} a cordoned replica or no leader, so "
                "broker {} stays drained; see regent doctor",
                printable(list_partitions(names)), agreeing(names, "it has", "they have"),
                request_.broker);
  }

  Status check_not_cordoned() const {
    if (cordons_against_reordering(snapshot_, {request_.broker}).empty()) return {};
    if (plan_.left.empty()) return {};
    return fail(ErrorCode::unsafe,
                "broker {0} is cordoned, and this Kafka refuses to reorder the lists of such a "
                "broker. Lift the cordon for now: regent configs --alter --broker {0} "
                "--delete-config {1}",
                request_.broker, cordon_key);
  }

  /// Gives false if a partition has changed since the plan was made. Kafka takes any list without
  /// a condition, and an old one would cancel a move or copy data back. So this looks again first.
  Result<bool> send_lists() {
    if (plan_.reorderings.empty()) return true;
    REGENT_ASSIGN(now, current_snapshot(backend_, {.brief = true}));
    for (const Assignment& line : plan_.reorderings) {
      const PartitionState* state = now.metadata.partition(line.name());
      if (state == nullptr || state->reassignment ||
          state->replicas != snapshot_.metadata.partition(line.name())->replicas) {
        return false;
      }
    }
    // Unless others are running already, the request itself is refused if a move has begun since.
    StartReassignment request{.partitions = plan_.reorderings};
    now.metadata.for_each_partition([&](const Topic&, PartitionIndex, const PartitionState& state) {
      request.additional = request.additional || state.reassignment;
    });
    const Result<JobStarted> started = change(std::move(request));
    if (!started && started.error().code != ErrorCode::reassignment_in_progress) {
      return started.error();
    }
    return started.ok();
  }

  Status save(const DrainRecord& record) {
    record_ = record;
    has_saved_ = true;
    return record.brokers.empty() ? file_->remove() : file_->save(heading_.above(as_json(record)));
  }

  /// The drain itself needs no mark, so it goes on where the cluster refuses one.
  Status mark() {
    if (snapshot_.metadata.broker(request_.broker)->drained) return {};
    const Result<Done> marked = change(drain_mark(request_.broker, true));
    if (!marked && is_transient(marked.error().code)) return marked.error();
    DrainRecord record = record_;
    std::erase(record.unmarked, request_.broker);
    if (!marked) {
      record.unmarked.push_back(request_.broker);
      report_.warnings = {
          fmt::format("{}; so doctor, the planners and other machines will not know of this drain",
                      marked.error().message)};
    }
    return record.unmarked == record_.unmarked ? Status() : save(record);
  }

  Result<Elections> hold_elections() {
    if (plan_.elections.empty()) return Elections{};
    if (!request_.dry_run) return elect_preferred_soon(backend_, plan_.elections);
    std::map<TopicPartition, BrokerId> firsts;
    for (const Assignment& line : plan_.reorderings) firsts[line.name()] = line.replicas.front();
    Elections foreseen;
    for (const TopicPartition& name : plan_.elections) {
      firsts.try_emplace(name, snapshot_.metadata.partition(name)->replicas.front());
      foreseen.partitions.push_back(
          {name.topic, name.partition, ElectionResult::elected, firsts.at(name)});
    }
    return foreseen;
  }

  Status elect() {
    REGENT_ASSIGN(elections, hold_elections());
    for (const ElectionOutcome& outcome : elections.partitions) {
      if (outcome.result == ElectionResult::unknown_partition) continue;
      const BrokerId from =
          *snapshot_.metadata.partition({outcome.topic, outcome.partition})->leader;
      if (has_failed(outcome)) {
        report_.left.push_back({outcome.topic, outcome.partition, DrainObstacle::not_in_sync});
      } else if (outcome.leader && outcome.leader != from) {
        report_.leader_moves.push_back({outcome.topic, outcome.partition, from, *outcome.leader});
      }
    }
    if (!request_.drained) return {};
    for (const LeftPartition& left : report_.left) {
      const TopicPartition name{left.topic, left.partition};
      if (snapshot_.metadata.partition(name)->leader == request_.broker) {
        report_.still_leading.push_back(name);
      }
    }
    return {};
  }

  Backend& backend_;
  const DrainBroker& request_;
  const StateFile* file_;
  DrainReport& report_;
  StateHeading heading_;
  DrainRecord record_;
  Snapshot snapshot_;  ///< The one that `plan_` was made from.
  DrainPlan plan_;
  bool has_saved_ = false;
  bool may_have_changed_ = false;  ///< Whether the cluster may have taken any change.
};

}  // namespace

bool DrainReport::is_unfinished() const {
  return std::ranges::any_of(left, [](const LeftPartition& each) {
    return each.reason != DrainObstacle::no_other_replica &&
           each.reason != DrainObstacle::changed_since;
  });
}

Result<DrainReport> set_drained(Backend& backend, const DrainOptions& options) {
  const DrainBroker& request = options.request;
  REGENT_ASSIGN(before, current_snapshot(backend, {.brief = true}));
  if (!can_drain(before)) return lacking(Capability::drain);
  REGENT_ASSIGN(broker, find_broker(before.metadata, request.broker));
  DrainReport report{.was_drained = broker->drained, .is_up = broker->is_up()};
  if (!drains_by_reordering(before)) {
    REGENT_ASSIGN(outcome, ask_with_retry(backend, request));
    report.leader_moves = std::move(outcome.leader_moves);
    report.still_leading = std::move(outcome.still_leading);
    return report;
  }
  REGENT_ASSIGN(path, state_file_path(options.state_file, "drain", backend.identity().cluster_id));
  report.state_file = path;
  std::unique_ptr<StateFile> file;
  if (!request.dry_run) {
    REGENT_ASSIGN(locked, StateFile::lock(path, "drain or undrain"));
    file = std::move(locked);
  }
  REGENT_TRY(ReorderingDrain(backend, request, file.get(), report).run(before));
  return report;
}

Status forget_drain(Backend& backend, const Snapshot& snapshot, BrokerId broker) {
  if (drains_by_reordering(snapshot) && contains(drained_brokers(snapshot.metadata), broker)) {
    REGENT_TRY(ask_with_retry(backend, drain_mark(broker, false)));
  }
  return {};
}

}  // namespace regent
