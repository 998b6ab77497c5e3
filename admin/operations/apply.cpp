#include "admin/operations/apply.h"

#include <algorithm>

#include "admin/backend/polling.h"
#include "admin/operations/pacer.h"
#include "admin/operations/reassignment.h"
#include "admin/rules/rules.h"
#include "admin/wording/wording.h"

namespace regent {
namespace {

/// Rides out a change of controller. A request whose answer was lost may be refused the second
/// time, because it was carried out.
Status submit_step(Backend& backend, const AdminRequest& request) {
  bool may_be_done = false;
  const auto* deletion = std::get_if<DeleteTopics>(&request);
  const auto* users = std::get_if<AlterUsers>(&request);
  // A batch that is refused for one part that is gone says nothing of its other parts.
  const bool is_single = (deletion == nullptr || deletion->topics.size() == 1) &&
                         (users == nullptr || users->remove.size() == 1);
  return poll_until(
      backend.clock(), {.waiting_for = "the controller's answer"}, [&]() -> Result<bool> {
        const Result<AdminReply> reply = backend.submit(request);
        if (reply) return true;
        const ErrorCode code = reply.error().code;
        const bool shows_done = code == ErrorCode::topic_exists ||
                                code == ErrorCode::invalid_partitions ||
                                code == ErrorCode::not_found ||
                                (code == ErrorCode::unknown_topic && deletion != nullptr);
        if (may_be_done && shows_done && is_single) return true;
        may_be_done =
            may_be_done || code == ErrorCode::outcome_unknown || code == ErrorCode::timed_out;
        return reply.error();
      });
}

void mark_step(Comparison& comparison, const ApplyStep& step, DifferenceState state) {
  for (const std::size_t at : step.differences) comparison.differences[at].state = state;
}

Status check_moves_ended(const Progress& progress) {
  if (progress.state == MoveState::done) return {};
  if (progress.state != MoveState::mismatch) {
    return Error{ErrorCode::timed_out,
                 "the wait for the moves timed out; those that have begun go on"};
  }
  std::vector<TopicPartition> names;
  for (const MoveProgress& move : progress.partitions) {
    if (move.state == MoveState::mismatch) names.push_back({move.topic, move.partition});
  }
  return fail(ErrorCode::unsafe, "someone cancelled or changed the move of {}",
              list_partitions(names));
}

/// Whether the automatic throttle of an earlier run left the moves paused.
Result<bool> were_left_paused(Backend& backend, const std::vector<Assignment>& moves) {
  REGENT_ASSIGN(snapshot, current_snapshot(backend, {.brief = true}));
  const auto rules = rules_of(snapshot);
  return std::ranges::any_of(moves, [&](const Assignment& line) {
    const PartitionState* state = snapshot.metadata.partition(line.name());
    if (state == nullptr || !state->reassignment) return false;
    const BrokerList added = without(line.replicas, state->reassignment->original);
    return !added.empty() &&
           rules->move_throttle(line.name(), added.front(), true) == AutoThrottle::paused_rate;
  });
}

Status apply_moves(Backend& backend, Comparison& comparison, const ApplyStep& step,
                   const ApplyOptions& options, const ApplyEvents& events) {
  StartReassignment request = std::get<StartReassignment>(step.request);
  const std::vector<Assignment>& under_way = comparison.moves_under_way;
  const bool has_jobs = backend.can(Capability::jobs);
  std::optional<Pacer> pacer;
  REGENT_ASSIGN(needs_rate, request.partitions.empty() ? were_left_paused(backend, under_way)
                                                       : Result<bool>(true));
  if (options.auto_throttle || (!request.throttle && needs_rate)) {
    REGENT_ASSIGN(measured, current_snapshot(backend, {.rates_over = default_rate_window}));
    request.throttle = pacer.emplace(measured, events.throttled).rate();
  }
  if (!request.partitions.empty()) {
    REGENT_TRY(start_reassignment(backend, request, std::nullopt, /*followed=*/true));
  }
  mark_step(comparison, step, DifferenceState::under_way);
  if (has_jobs && !pacer) {
    if (request.throttle && !under_way.empty()) {
      REGENT_TRY(backend.throttle_moves(under_way, *request.throttle));
    }
    if (!options.waits && &step == &comparison.steps.back()) return {};
  }
  request.partitions.insert(request.partitions.end(), under_way.begin(), under_way.end());
  events.following(pacer.has_value());
  REGENT_ASSIGN(progress, see_reassignment_through(backend, request, options.timeout,
                                                   events.progressed, pacer ? &*pacer : nullptr));
  REGENT_TRY(check_moves_ended(progress));
  mark_step(comparison, step, DifferenceState::done);
  return {};
}

}  // namespace

Status apply_steps(Backend& backend, Comparison& comparison, const ApplyOptions& options,
                   const ApplyEvents& events) {
  if (!comparison.faults.empty()) return error_of(comparison.faults);
  if (!comparison.left_throttled.empty()) {
    REGENT_TRY(poll_until(
        backend.clock(), {.waiting_for = "the controller's answer"}, [&]() -> Result<bool> {
          REGENT_ASSIGN(released, backend.release_throttles(comparison.left_throttled));
          events.released(released);
          return true;
        }));
  }
  for (const ApplyStep& step : comparison.steps) {
    if (step.phase == ApplyPhase::moves) {
      REGENT_TRY(apply_moves(backend, comparison, step, options, events));
    } else if (Status taken = submit_step(backend, step.request); !taken) {
      if (step.where.file.empty()) return taken;
      return error_of({{step.where, taken.error()}});
    } else {
      mark_step(comparison, step, DifferenceState::done);
    }
    events.taken(step);
  }
  return {};
}

}  // namespace regent
