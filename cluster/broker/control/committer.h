#pragma once

#include <deque>

#include "cluster/broker/context.h"
#include "cluster/controller/stored_metadata.h"

namespace regent {

/// Commits a controller's decisions in order. Those made while a commit is under way share the
/// next.
class Committer {
 public:
  struct Handlers {
    /// A decision is durable. Called before that decision's own callback.
    Callback<std::vector<Step>> on_committed;
    /// Last of all, after every waiting decision has been given its error. The controller has
    /// applied changes that may never be stored, so it must give way.
    Callback<Error> on_failed;
  };

  Committer(BrokerContext& context, ControllerEpoch epoch, const StoredMetadata& stored,
            Handlers handlers);

  /// `done`, if given, runs once these steps and all earlier ones are durable.
  void add(std::vector<Step> steps, Callback<Status> done);
  /// The store is not keeping up, so whatever can wait should.
  bool is_backlogged() const;

 private:
  struct Decision {
    std::size_t step_count = 0;
    Callback<Status> done;
  };
  struct Batch {
    std::vector<Step> steps;
    std::vector<Decision> decisions;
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
  /// Shared with the work beside the loop, which encodes one batch at a time.
  std::shared_ptr<CommitWriter> writer_;
  std::shared_ptr<Batch> running_;
  Batch waiting_;
  Deferred start_;
  Lifetime lifetime_;
};

}  // namespace regent
