#include "admin/operations/decommission.h"

#include <algorithm>
#include <filesystem>

#include "admin/backend/polling.h"
#include "admin/operations/drain.h"
#include "admin/operations/pacer.h"
#include "admin/operations/reassignment.h"
#include "admin/operations/shutdown.h"
#include "admin/rules/rules.h"
#include "cluster/base/text.h"
#include "cluster/controller/lookup.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

/// A broker that holds nothing has nothing to hand over, so its exit is quick.
constexpr Duration retirement_wait = 1min;

/// The partitions that are listed as throttled with this broker as a source.
std::vector<TopicPartition> throttled_from(const Metadata& metadata, BrokerId broker) {
  std::vector<TopicPartition> partitions;
  for (const auto& [name, topic] : metadata.topics) {
    const TopicSettings settings = topic_settings(metadata, topic, broker);
    for (const auto& [index, source] : settings.leader_throttled.listed) {
      if (source == broker) partitions.push_back({name, index});
    }
  }
  return partitions;
}

/// The marker file that records the broker as a former member. Only its existence matters.
std::optional<std::string> member_note_path(const Backend& backend, BrokerId broker) {
  return user_state_path(fmt::format("decommission-{}", broker), backend.identity().cluster_id);
}

void remember_member(Backend& backend, const Snapshot& snapshot, BrokerId broker) {
  const auto path = member_note_path(backend, broker);
  // The history of `regent serve` lacks a broker that left before the server looked.
  const bool is_remembered =
      backend.can(Capability::history) && rules_of(snapshot)->behaviour().remembers_down_brokers;
  if (is_remembered || !path) return;
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(*path).parent_path(), ignored);
  (void)save_file(*path, "{\"decommission_note_version\": 1}\n");
}

class Decommission {
 public:
  Decommission(Backend& backend, const DecommissionOptions& options,
               const DecommissionEvents& events, DecommissionReport& report)
      : backend_(backend),
        options_(options),
        events_(events),
        report_(report),
        broker_(options.broker) {}

  Status run() {
    // A topic created meanwhile may land on the broker, so look again after every round of moves.
    for (bool is_first = true;; is_first = false) {
      REGENT_ASSIGN(snapshot, current_snapshot(backend_, {.statuses = true}));
      const Metadata& metadata = snapshot.metadata;
      const bool gone = metadata.broker(broker_) == nullptr &&
                        (!is_first || was_once_a_member(backend_, metadata, broker_));
      if (!gone) REGENT_TRY(find_broker(metadata, broker_));
      // Only Regent is done here: Kafka may keep an unlisted broker's registration or throttles.
      if (gone && rules_of(snapshot)->behaviour().remembers_down_brokers) {
        report_.was_gone_already = true;
        report_.state = DecommissionState::done;
        return {};
      }
      REGENT_ASSIGN(evacuation, plan_decommission(snapshot, options_, report_));
      events_.planned(evacuation);
      if (!gone) REGENT_TRY(close_broker(snapshot));
      if (evacuation.all_moves().empty()) {
        REGENT_TRY(forget_drain(backend_, snapshot, broker_));
        return retire(metadata);
      }
      if (options_.auto_throttle && !pacer_) REGENT_TRY(measure_writes());
      REGENT_TRY(start_moves(metadata, evacuation));
      if (!options_.wait) return {};
      REGENT_TRY(wait_for_moves());
    }
  }

 private:
  Status close_broker(const Snapshot& snapshot) {
    remember_member(backend_, snapshot, broker_);
    if (report_.cordoned) return {};
    REGENT_TRY(poll_until(backend_.clock(), {.waiting_for = "the cordon"}, [&]() -> Result<bool> {
      REGENT_ASSIGN(cordoned, backend_.cordon(snapshot, broker_));
      report_.cordoned = cordoned;
      return true;
    }));
    if (report_.cordoned) events_.cordoned();
    return {};
  }

  Status measure_writes() {
    REGENT_ASSIGN(measured, current_snapshot(backend_, {.rates_over = default_rate_window}));
    pacer_ = std::make_unique<Pacer>(measured, [this](const ThrottleChange& change) {
      report_.throttle_changes.push_back(change);
      events_.throttled(change);
    });
    return {};
  }

  /// Starts the new moves. If there are none, applies the throttle to those under way.
  Status start_moves(const Metadata& metadata, const Evacuation& evacuation) {
    StartReassignment request{.partitions = evacuation.plan.changes(),
                              .throttle = pacer_ ? pacer_->rate() : options_.throttle,
                              .additional = true};
    if (request.partitions.empty() && request.throttle) request.partitions = evacuation.under_way;
    const JobId last_job = metadata.partition(report_.moves.front().name())->last_job;
    if (backend_.can(Capability::jobs) && last_job != JobId{}) report_.job_id = last_job;
    if (!request.partitions.empty()) {
      REGENT_ASSIGN(started, start_reassignment(backend_, request, std::nullopt, options_.wait));
      report_.job_id = started.job_id;
    }
    report_.state = DecommissionState::moving;
    events_.started();
    return {};
  }

  Status wait_for_moves() {
    REGENT_ASSIGN(progress,
                  see_reassignment_through(
                      backend_, {.partitions = report_.moves, .throttle = options_.throttle},
                      options_.timeout, events_.progressed, pacer_.get()));
    if (progress.count(MoveState::running) + progress.count(MoveState::blocked) > 0) {
      return fail(ErrorCode::timed_out,
                  "the moves off broker {} have not finished; {}, so run this again", broker_,
                  backend_.can(Capability::jobs) ? "they go on" : "only those begun go on");
    }
    // Stop if a move was cancelled: planning again would undo another administrator's decision.
    REGENT_ASSIGN(after, current_snapshot(backend_));
    for (const Assignment& move : report_.moves) {
      const PartitionState* state = after.metadata.partition(move.name());
      if (state == nullptr || !contains(eventual_replicas(*state), broker_)) continue;
      return fail(ErrorCode::failed, "the move of {} off broker {} was cancelled; the broker stays",
                  printable(to_string(move.name())), broker_);
    }
    return {};
  }

  /// Stops and forgets the broker, which must hold no replicas in `metadata`.
  Status retire(const Metadata& metadata) {
    // Moves that finished while no command was waiting have left their throttles behind.
    if (const auto moved_off = throttled_from(metadata, broker_); !moved_off.empty()) {
      REGENT_TRY(backend_.release_throttles(moved_off));
    }
    if (metadata.is_up(broker_) && !backend_.can(Capability::remote_shutdown)) {
      report_.state = DecommissionState::emptied;
      return {};
    }
    if (metadata.is_up(broker_)) {
      REGENT_ASSIGN(verdict,
                    request_stop(backend_, *metadata.broker(broker_), false, retirement_wait));
      if (!verdict.stopping) {
        return Error{ErrorCode::unsafe, summarise_harm({broker_}, {verdict.impact})};
      }
      REGENT_TRY(wait_until_stopped(backend_, metadata, broker_, retirement_wait));
    }
    const Result<Done> forgotten = ask_with_retry(backend_, ForgetBroker{.broker = broker_});
    if (!forgotten && forgotten.error().code != ErrorCode::unknown_broker) return forgotten.error();
    const auto is_forgotten = [&](const Snapshot& now) {
      return now.metadata.broker(broker_) == nullptr;
    };
    REGENT_TRY(wait_for_snapshot(backend_, {}, {retirement_wait, "the broker to be forgotten"},
                                 is_forgotten));
    report_.state = DecommissionState::done;
    return {};
  }

  Backend& backend_;
  const DecommissionOptions& options_;
  const DecommissionEvents& events_;
  DecommissionReport& report_;
  BrokerId broker_;
  std::unique_ptr<Pacer> pacer_;
};

}  // namespace

Result<Evacuation> plan_decommission(const Snapshot& snapshot, const DecommissionOptions& options,
                                     DecommissionReport& report) {
  report.broker = options.broker;
  report.was_up = snapshot.metadata.is_up(options.broker);
  report.cordoned = is_cordoned(snapshot, options.broker);
  report.stranded = stranded_partitions(snapshot.metadata, options.broker);
  REGENT_ASSIGN(evacuation,
                plan_evacuation(snapshot, options.broker, options.targets, options.throttle));
  if (snapshot.kraft && contains(snapshot.kraft->voters, options.broker)) {
    evacuation.plan.warnings.push_back(fmt::format(
        "broker {} is also a KRaft voter, and stays one; stopping it weakens the quorum",
        options.broker));
  }
  if (std::vector<Assignment> moves = evacuation.all_moves(); !moves.empty()) {
    report.moves = std::move(moves);
    report.summary = evacuation.plan.summary;
  }
  if (!evacuation.plan.warnings.empty()) report.warnings = evacuation.plan.warnings;
  return std::move(evacuation);
}

Status decommission(Backend& backend, const DecommissionOptions& options,
                    const DecommissionEvents& events, DecommissionReport& report) {
  report.broker = options.broker;
  return Decommission(backend, options, events, report).run();
}

bool was_once_a_member(Backend& backend, const Metadata& metadata, BrokerId broker) {
  if (backend.can(Capability::history)) {
    const auto events = backend.history({.broker = broker});
    // Gaps pass every filter, and a request may have named a broker that never existed.
    const auto is_proof = [](const HistoryEvent& event) {
      return event.kind != EventKind::gap && event.kind != EventKind::request;
    };
    if (events && std::ranges::any_of(*events, is_proof)) return true;
  }
  const auto path = member_note_path(backend, broker);
  std::error_code ignored;
  return (path && std::filesystem::exists(*path, ignored)) ||
         !throttled_from(metadata, broker).empty();
}

}  // namespace regent
