#include "cluster/broker/control/decider.h"

#include "cluster/broker/control/event_log.h"
#include "cluster/controller/decisions.h"

namespace regent {
namespace {

/// A broker's failure waits for the running batch, so a batch is short.
constexpr std::size_t most_in_a_batch = 64;

ControllerState summary_of(const ControllerState& state) {
  return {.metadata = {.cluster = state.metadata.cluster, .brokers = state.metadata.brokers},
          .inherited_revision = state.inherited_revision,
          .admitted = state.admitted};
}

}  // namespace

struct Decider::Batch {
  struct Item {
    Work work;
    UuidBits fresh_id;
    std::vector<Step> steps;
  };

  BrokerSettings settings;
  WallTime now;
  WallTime dating_time;
  std::vector<Item> items;
  ControllerState summary;

  void run(Decided& decided) {
    for (Item& item : items) {
      Draft draft(decided.state, settings, now, item.fresh_id, dating_time);
      if (item.work.decide) std::exchange(item.work.decide, {})(draft);
      if (draft.touched_moves()) advance_jobs(draft);
      draft.raise_revision();
      item.steps = draft.take_steps();
      for (const Step& step : item.steps) append_history(decided.history, step.events);
      if (item.work.read) item.work.read(decided.state.metadata, decided.history);
    }
    summary = summary_of(decided.state);
  }
};

Decider::Decider(BrokerContext& context, Committer& committer, StoredMetadata stored, Task on_idle)
    : context_(context),
      committer_(committer),
      on_idle_(std::move(on_idle)),
      decided_(std::make_shared<Decided>()) {
  decided_->state.inherited_revision = stored.metadata.cluster.revision;
  decided_->state.metadata = std::move(stored.metadata);
  decided_->history = std::move(stored.history);
  summary_ = summary_of(decided_->state);
}

void Decider::add(Work work) {
  waiting_.push_back(std::move(work));
  start_batch();
}

void Decider::add_first(Work work) {
  REGENT_CHECK(is_idle());
  waiting_.push_front(std::move(work));
  start_batch();
}

void Decider::start_batch() {
  if (!is_idle() || waiting_.empty()) return;
  running_since_ = context_.awake;
  const auto batch = std::make_shared<Batch>(
      Batch{context_.settings, std::max(context_.loop.wall_time(), context_.agreed_time()),
            context_.dating_time()});
  for (; !waiting_.empty() && batch->items.size() < most_in_a_batch; waiting_.pop_front()) {
    Work& work = waiting_.front();
    if (work.is_wanted && !work.is_wanted()) continue;
    batch->items.push_back({std::move(work), context_.loop.random_uuid()});
  }
  decided_->state.metadata.quorum = context_.store.health().quorum;
  context_.loop.compute([batch, decided = decided_] { batch->run(*decided); },
                        lifetime_.guard([this, batch] { finish_batch(*batch); }));
}

void Decider::finish_batch(Batch& batch) {
  summary_ = std::move(batch.summary);
  for (Batch::Item& item : batch.items) {
    committer_.add(std::move(item.steps), std::move(item.work.done));
  }
  running_since_.reset();
  on_idle_();
  start_batch();
}

}  // namespace regent
