#include "cluster/broker/control/committer.h"

#include "cluster/broker/peer_messages.h"

namespace regent {
namespace {

/// Takes out the events that history would drop at once, unless they tell of a possible loss.
std::vector<HistoryEvent> take_surplus_events(std::vector<Step>& steps) {
  std::size_t left = 0;
  for (const Step& step : steps) left += step.events.size();
  std::vector<HistoryEvent> surplus;
  for (Step& step : steps) {
    left -= step.events.size();
    if (left < history_limit) break;
    if (std::ranges::any_of(step.events, &HistoryEvent::possible_loss)) continue;
    std::ranges::move(std::exchange(step.events, {}), std::back_inserter(surplus));
  }
  return surplus;
}

peer::MetadataUpdate update_from(std::vector<Step> steps) {
  peer::MetadataUpdate update;
  update.changes.reserve(steps.size());
  for (Step& step : steps) {
    if (step.change) update.changes.push_back(std::move(*step.change));
    std::ranges::move(step.events, std::back_inserter(update.events));
  }
  return update;
}

}  // namespace

void Committer::Batch::encode(CommitWriter& writer) {
  for (Decision& decision : decisions) {
    if (decision.steps.empty()) continue;
    decision.events = take_surplus_events(decision.steps);
    writer.add(decision.steps);
    peer::MetadataUpdate update = update_from(std::move(decision.steps));
    decision.events.insert(decision.events.end(), update.events.begin(), update.events.end());
    decision.update = peer::encode(peer::FromController{std::move(update)});
  }
  commits = writer.write({});
}

Committer::Committer(BrokerContext& context, ControllerEpoch epoch, const StoredMetadata& stored,
                     Handlers handlers)
    : context_(context),
      epoch_(epoch),
      handlers_(std::move(handlers)),
      writer_(std::make_shared<CommitWriter>(stored, context.config.commit_bytes)),
      start_(context.loop, [this] { start_batch(); }) {}

void Committer::add(std::vector<Step> steps, Callback<Status> done) {
  if (steps.empty() && !done) return;
  waiting_.step_count += steps.size();
  waiting_.decisions.push_back({std::move(steps), std::move(done)});
  start_.schedule();
}

bool Committer::is_backlogged() const {
  constexpr std::size_t few_commits_worth = 1000;
  return waiting_.step_count > few_commits_worth;
}

void Committer::start_batch() {
  if (running_ != nullptr || waiting_.decisions.empty()) return;
  running_ = std::make_shared<Batch>(std::exchange(waiting_, {}));
  if (running_->step_count == 0) return finish_batch();
  context_.loop.compute([batch = running_, writer = writer_] { batch->encode(*writer); },
                        lifetime_.guard([this] { commit_next(); }));
}

void Committer::commit_next() {
  if (running_->committed == running_->commits.size()) return finish_batch();
  context_.store.commit(epoch_, std::move(running_->commits[running_->committed]),
                        lifetime_.guard([this, began = context_.loop.now()](const Status& status) {
                          context_.counters.commits.add(context_.loop.now() - began);
                          if (!status) return give_up(status.error());
                          ++running_->committed;
                          commit_next();
                        }));
}

void Committer::finish_batch() {
  for (const Decision& decision : running_->decisions) {
    if (!decision.update.empty()) handlers_.on_committed(decision.update, decision.events);
    if (decision.done) decision.done({});
  }
  running_.reset();
  start_batch();
}

void Committer::give_up(const Error& error) {
  const Error not_made = fail(
      error.code == ErrorCode::fenced ? ErrorCode::no_controller : ErrorCode::store_unavailable,
      "Nothing was changed: {}", error.message);
  const bool uncertain = error.code == ErrorCode::outcome_unknown || running_->committed > 0;
  const Error unknown = fail(ErrorCode::outcome_unknown,
                             "The change may or may not have been made: {}", error.message);
  for (const Decision& decision : running_->decisions) {
    if (decision.done) decision.done(uncertain ? unknown : not_made);
  }
  for (const Decision& decision : waiting_.decisions) {
    if (decision.done) decision.done(not_made);
  }
  std::exchange(handlers_.on_failed, {})(error);
}

}  // namespace regent
