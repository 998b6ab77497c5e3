#include "admin/broker_api/broker_link.h"

namespace regent {
namespace {

enum class CallStage { queued, abandoned, started, done };

}  // namespace

void BrokerLink::close() {
  const std::lock_guard lock(shared_->mutex);
  shared_->closed = true;
  shared_->changed.notify_all();
}

Status BrokerLink::run(Duration longest, ErrorCode if_started,
                       std::function<void(AdminPort&, const Task& done)> start) {
  const auto stage = std::make_shared<CallStage>(CallStage::queued);
  loop_.post([shared = shared_, stage, broker = &broker_, start = std::move(start)] {
    {
      const std::lock_guard lock(shared->mutex);
      if (shared->closed || *stage == CallStage::abandoned) return;
      *stage = CallStage::started;
    }
    start(*broker, [shared, stage] {
      const std::lock_guard lock(shared->mutex);
      *stage = CallStage::done;
      shared->changed.notify_all();
    });
  });

  std::unique_lock lock(shared_->mutex);
  shared_->changed.wait_for(lock, longest,
                            [&] { return shared_->closed || *stage == CallStage::done; });
  if (*stage == CallStage::done) return {};
  const std::string_view cause = shared_->closed ? "stopped" : "was too busy to answer";
  if (*stage == CallStage::queued) *stage = CallStage::abandoned;
  const ErrorCode code = *stage == CallStage::started ? if_started : ErrorCode::unreachable;
  return fail(
      code, "the broker {}{}", cause,
      code == ErrorCode::outcome_unknown ? "; the change may or may not have been made" : "");
}

}  // namespace regent
