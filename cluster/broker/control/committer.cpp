#include "cluster/broker/control/committer.h"

namespace regent {

Committer::Committer(BrokerContext& context, ControllerEpoch epoch, const StoredMetadata& stored,
                     Handlers handlers)
    : context_(context),
      epoch_(epoch),
      handlers_(std::move(handlers)),
      writer_(std::make_shared<CommitWriter>(stored, context.config.commit_bytes)),
      start_(context.loop, [this] { start_batch(); }) {}

void Committer::add(std::vector<Step> steps, Callback<Status> done) {
  if (steps.empty() && !done) return;
  waiting_.decisions.push_back({steps.size(), std::move(done)});
  std::move(steps.begin(), steps.end(), std::back_inserter(waiting_.steps));
  start_.schedule();
}

bool Committer::is_backlogged() const {
  constexpr std::size_t few_commits_worth = 1000;
  return waiting_.steps.size() > few_commits_worth;
}

void Committer::start_batch() {
  if (running_ != nullptr || waiting_.decisions.empty()) return;
  running_ = std::make_shared<Batch>(std::exchange(waiting_, {}));
  if (running_->steps.empty()) return finish_batch();
  context_.loop.offload(
      [batch = running_, writer = writer_] { batch->commits = writer->write(batch->steps); },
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
  auto step = std::make_move_iterator(running_->steps.begin());
  for (const Decision& decision : running_->decisions) {
    const auto end = step + static_cast<std::ptrdiff_t>(decision.step_count);
    if (step != end) handlers_.on_committed({step, end});
    if (decision.done) decision.done({});
    step = end;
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
