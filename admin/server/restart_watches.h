#pragma once

#include <map>
#include <mutex>

#include "admin/http/workflow_api.h"
#include "admin/server/route.h"

namespace regent {

/// The restarts that rolls are following. Each watch holds a connection to its broker from one
/// request to the next, since that connection's end is part of the proof. Thread-safe.
class RestartWatches {
 public:
  Result<RestartProgress> poll(const ApiCall& call, const WatchRestart& request);

 private:
  struct Entry {
    BrokerId broker{};
    Instant polled;
    std::shared_ptr<Backend> backend;  ///< Declared first, since the watch uses it.
    std::unique_ptr<RunWatch> watch;   ///< Null once the run has ended.
  };

  Result<RestartProgress> begin(const ApiCall& call, BrokerId broker);

  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace regent
