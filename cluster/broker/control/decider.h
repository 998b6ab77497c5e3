#pragma once

#include <algorithm>
#include <deque>

#include "cluster/broker/control/committer.h"

namespace regent {

/// Runs a controller's decisions in order beside the loop, and passes their steps to the committer.
/// A decision may walk every partition, and heartbeats must not wait for that.
class Decider {
 public:
  using History = std::deque<HistoryEvent>;
  /// `decide` and `read` run beside the loop, so they must own what they touch. All are optional.
  struct Work {
    std::function<void(Draft&)> decide;
    /// Sees exactly what will have been committed when `done` runs.
    std::function<void(const Metadata&, const History&)> read;
    Callback<Status> done;
    /// Asked on the loop when its turn comes. If false, nothing of this work runs.
    std::function<bool()> is_wanted;
    bool is_periodic = false;
  };

  /// `on_idle` runs between batches, and may call add_first().
  Decider(BrokerContext& context, Committer& committer, StoredMetadata stored, Task on_idle);

  void add(Work work);
  /// Needs is_idle(), so that `work` starts from the state that summary() shows.
  void add_first(Work work);
  bool has_periodic_work_waiting() const {
    return std::ranges::any_of(waiting_, &Work::is_periodic);
  }
  bool is_idle() const { return !running_since_; }
  Duration busy_for() const { return context_.awake - running_since_.value_or(context_.awake); }
  /// The state after the last batch, with only the cluster's and the brokers' records.
  const ControllerState& summary() const { return summary_; }

 private:
  struct Decided {
    ControllerState state;
    History history;
  };
  struct Batch;

  void start_batch();
  void finish_batch(Batch& batch);

  BrokerContext& context_;
  Committer& committer_;
  Task on_idle_;
  std::shared_ptr<Decided> decided_;  ///< Only the running batch may touch it.
  ControllerState summary_;
  std::deque<Work> waiting_;
  std::optional<AwakeTime> running_since_;
  Lifetime lifetime_;
};

}  // namespace regent
