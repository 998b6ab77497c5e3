#include "cluster/log/log_context.h"

namespace regent {

Error LogContext::fail_disk(const Error& cause) {
  if (refusal_) return *refusal_;
  refusal_ = Error{ErrorCode::io_error, cause.message};
  for (const auto& directory : directories) directory->notes().failure_flag().set(true);
  loop.post(lifetime.guard([handler = on_failure_, error = *refusal_] {
    if (handler) handler(error);
  }));
  return *refusal_;
}

void LogContext::offload_scan(Task work, Task done) {
  waiting_scans_.emplace_back(std::move(work), std::move(done));
  start_scans();
}

void LogContext::start_scans() {
  // Two, so that one huge segment does not hold up all the small ones.
  constexpr int max_running_scans = 2;
  while (running_scans_ < max_running_scans && !waiting_scans_.empty()) {
    auto scan = std::move(waiting_scans_.front());
    waiting_scans_.pop_front();
    ++running_scans_;
    loop.offload(std::move(scan.first), lifetime.guard([this, done = std::move(scan.second)] {
      --running_scans_;
      start_scans();
      done();
    }));
  }
}

}  // namespace regent
