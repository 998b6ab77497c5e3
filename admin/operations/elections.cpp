#include "admin/operations/elections.h"

#include <algorithm>

#include "admin/backend/polling.h"
#include "admin/plan/progress.h"
#include "cluster/base/readable.h"
#include "cluster/controller/leadership.h"

namespace regent {
namespace {

/// A replica reports its log within one heartbeat; this allows for a loaded machine.
constexpr Duration log_report_timeout = 3s;

/// Puts `later` outcomes in the place of the same partitions' earlier ones.
void update_outcomes(Elections& elections, std::vector<ElectionOutcome> later) {
  std::map<TopicPartition, ElectionOutcome*> places;
  for (ElectionOutcome& outcome : elections.partitions) {
    places[{outcome.topic, outcome.partition}] = &outcome;
  }
  for (ElectionOutcome& outcome : later) {
    const auto place = places.find({outcome.topic, outcome.partition});
    if (place != places.end()) *place->second = std::move(outcome);
  }
}

std::vector<TopicPartition> partitions_with(ElectionResult result, const Elections& elections) {
  std::vector<TopicPartition> names;
  for (const ElectionOutcome& outcome : elections.partitions) {
    if (outcome.result == result) names.push_back({outcome.topic, outcome.partition});
  }
  return names;
}

/// Whether a partition has no candidate only because a replica has yet to report.
Result<bool> awaits_log_report(Backend& backend, const ElectLeaders& request,
                               const Elections& elections) {
  const auto refused = partitions_with(ElectionResult::no_candidate, elections);
  if (refused.empty() || request.reset_empty) return false;
  REGENT_ASSIGN(snapshot, backend.snapshot({}));
  return std::ranges::any_of(refused, [&](const TopicPartition& name) {
    const PartitionState* state = snapshot.metadata.partition(name);
    if (state == nullptr) return false;
    const BrokerList electable = electable_replicas(*state, snapshot.metadata.brokers);
    return request.broker ? contains(electable, *request.broker) : !electable.empty();
  });
}

/// The latest outcomes, also when polling ran out of time.
Result<Elections> latest_outcomes(const Status& polled, std::optional<Elections> elections) {
  if (!polled && (polled.error().code != ErrorCode::timed_out || !elections)) return polled.error();
  return std::move(*elections);
}

}  // namespace

bool has_failed(const ElectionOutcome& outcome) {
  return outcome.result != ElectionResult::elected && outcome.result != ElectionResult::not_needed;
}

Result<Elections> elect_preferred_when_ready(Backend& backend, ElectLeaders request,
                                             Duration timeout) {
  std::optional<Elections> elections;
  const Status polled =
      poll_until(backend.clock(), {timeout, "the preferred leaders"}, [&]() -> Result<bool> {
        REGENT_ASSIGN(round, backend.ask(request));
        request.partitions = partitions_with(ElectionResult::preferred_unavailable, round);
        if (elections) {
          update_outcomes(*elections, std::move(round.partitions));
        } else {
          elections = std::move(round);
        }
        return request.partitions->empty();
      });
  return latest_outcomes(polled, std::move(elections));
}

Result<Elections> elect_preferred_soon(Backend& backend,
                                       const std::vector<TopicPartition>& partitions) {
  Elections elections;
  REGENT_TRY(poll_until(backend.clock(), {.waiting_for = "a controller"}, [&]() -> Result<bool> {
    REGENT_ASSIGN(held, elect_preferred_when_ready(backend, {.partitions = partitions}, 3s));
    elections = std::move(held);
    return true;
  }));
  return elections;
}

void explain_copies_under_way(Backend& backend, Elections& elections) {
  if (std::ranges::none_of(elections.partitions, has_failed)) return;
  const Result<Snapshot> snapshot = backend.snapshot({.statuses = true, .brief = true});
  if (!snapshot) return;
  std::map<TopicPartition, MoveProgress> moves;
  for (const MoveProgress& move : moves_in_progress(*snapshot).partitions) {
    if (contains(move.adding, move.replicas.front())) moves[{move.topic, move.partition}] = move;
  }
  for (ElectionOutcome& outcome : elections.partitions) {
    const auto found = moves.find({outcome.topic, outcome.partition});
    if (outcome.result != ElectionResult::preferred_unavailable || found == moves.end()) continue;
    const MoveProgress& move = found->second;
    outcome.message = fmt::format("the preferred leader, broker {}, is still being given its copy",
                                  move.replicas.front());
    if (move.bytes_done && move.bytes_total) {
      outcome.message += fmt::format(": {} of {} so far", format_bytes(*move.bytes_done),
                                     format_bytes(*move.bytes_total));
    }
    if (move.blocked_by) outcome.message += "; " + move.blocked_by->message;
  }
}

Result<Elections> price_unclean_election(Backend& backend, ElectLeaders request) {
  request.type = ElectionType::unclean;
  request.dry_run = true;
  REGENT_ASSIGN(elections, backend.ask(request));
  const Status polled = poll_until(
      backend.clock(), {log_report_timeout, "the replicas to report"}, [&]() -> Result<bool> {
        REGENT_ASSIGN(waiting, awaits_log_report(backend, request, elections));
        if (!waiting) return true;
        REGENT_ASSIGN(again, backend.ask(request));
        elections = std::move(again);
        return false;
      });
  return latest_outcomes(polled, std::move(elections));
}

Result<Elections> elect_as_priced(Backend& backend, ElectLeaders request, Elections priced) {
  request.partitions = partitions_with(ElectionResult::elected, priced);
  if (request.partitions->empty()) return priced;
  REGENT_ASSIGN(held, backend.ask(std::move(request)));
  update_outcomes(priced, std::move(held.partitions));
  return priced;
}

Status wait_for_leaders(Backend& backend, const Elections& elections, Duration timeout) {
  const auto elected = partitions_with(ElectionResult::elected, elections);
  const auto all_led = [&](const Snapshot& snapshot) -> Result<bool> {
    return std::ranges::all_of(elected, [&](const TopicPartition& name) {
      const PartitionState* state = snapshot.metadata.partition(name);
      return state == nullptr || (state->leader && !contains(snapshot.unreachable, *state->leader));
    });
  };
  REGENT_TRY(wait_for_snapshot(backend, {.statuses = true}, {timeout, "the new leaders"}, all_led));
  return {};
}

}  // namespace regent
