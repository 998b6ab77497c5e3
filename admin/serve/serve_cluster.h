#pragma once

#include <atomic>

#include "admin/serve/bound_cluster.h"

namespace regent {

/// The cluster of `regent serve`, as its admin server sees it. Until bind() it does not know which
/// cluster that is, and says why.
class ServeCluster final : public ServedCluster {
 public:
  explicit ServeCluster(bool allows_changes) : allows_changes_(allows_changes) {}
  ~ServeCluster() override { stopping_.raise(); }

  /// Call it only once, from the thread that owns this.
  Status bind(ServeFolder folder, ConnectOptions connection);
  bool is_bound() const { return bound_ != nullptr; }
  /// Why the cluster has not been reached yet.
  void note_problem(const std::string& problem);

  Result<ClusterReply> identify() override;
  Status check_ready(bool must_be_caught_up) override;
  Result<bool> is_stale() override;
  Result<std::string> metrics(const ApiCaller& caller) override;
  std::shared_ptr<const WatchedCluster> watched() override;
  Result<std::unique_ptr<Backend>> backend_for(const ApiCaller& caller, BackendUse use,
                                               Callback<std::string_view> warn) override;
  void close() override;

 private:
  const bool allows_changes_;
  Interrupt stopping_;
  std::unique_ptr<BoundCluster> owned_;
  std::atomic<BoundCluster*> bound_ = nullptr;
  std::mutex mutex_;
  WatchedCluster unreached_;  ///< Guarded by mutex_.
};

}  // namespace regent
