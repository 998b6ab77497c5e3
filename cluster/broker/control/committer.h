#pragma once

#include <deque>

#include "cluster/broker/context.h"
#include "cluster/controller/stored_metadata.h"

namespace regent {

/// Commits a controller's decisions in order. Decisions made during a commit are batched into the
/// next one.
class Committer {
 public:
  struct Handlers {
    /// Runs when a decision is durable, before that decision's own callback. `update` is the frame
    /// that tells the brokers.
    std::function<void(const Bytes& update, const std::vector<HistoryEvent>& events)> on_committed;
    /// Runs after every waiting decision has been given its error. The controller has applied
    /// changes that may never be stored, so it must resign.
    Callback<Error> on_failed;
  };

  Committer(BrokerContext& context, ControllerEpoch epoch, const StoredMetadata& stored,
            Handlers handlers);

  /// `done`, if given, runs once these steps and all earlier ones are durable.
  void add(std::vector<Step> steps, Callback<Status> done);
  /// True when the store is not keeping up, so optional writes should wait.
  bool is_backlogged() const;

 private:
  struct Decision {
    std::vector<Step> steps;  ///< Encoding turns them into `update`, `events` and the commits.
    Callback<Status> done;
    Bytes update;
    std::vector<HistoryEvent> events;
  };
  struct Batch {
    void encode(CommitWriter& writer);

    std::vector<Decision> decisions;
    std::size_t step_count = 0;
    std::vector<Commit> commits;
    std::size_t committed = 0;
  };

  void start_batch();
  void commit_next();
  void finish_batch();
  void give_up(const Error& error);

  BrokerContext& context_;
  const ControllerEpoch epoch_;
  Handlers handlers_;
  /// Shared with the offloaded work that encodes one batch at a time.
  std::shared_ptr<CommitWriter> writer_;
  std::shared_ptr<Batch> running_;
  Batch waiting_;
  Deferred start_;
  Lifetime lifetime_;
};

}  // namespace regent
