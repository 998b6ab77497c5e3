#include "tests/sim/world/sim_store_session.h"

namespace regent::sim {
namespace {

constexpr Micros session_check_interval = 250ms;

}  // namespace

void SimStore::Session::start(MetadataStore::Handlers handlers) {
  handlers_ = std::move(handlers);
  last_heard_ = store_.scheduler_.now();
  tell_seat();
  if (store_.session_timeout) watch();
}

void SimStore::Session::submit(Operation operation) {
  operations_.push_back(std::move(operation));
  store_.scheduler_.after(store_.latency(), [self = shared_from_this()] { self->run_next(); });
}

void SimStore::Session::release() {
  loop_ = nullptr;
  handlers_ = {};
  replies_.clear();
  // Only the first can have left the process.
  if (operations_.size() > 1) operations_.resize(1);
}

void SimStore::Session::tell_seat() {
  if (!handlers_.on_seat || !store_.informs(broker)) return;
  reply(store_.latency(), [this, seat = store_.seat_] {
    if (std::exchange(told_, seat) != seat) handlers_.on_seat(seat);
  });
}

void SimStore::Session::tell_expiry(BrokerId expired) {
  if (!handlers_.on_session_expired || !store_.informs(broker)) return;
  reply(store_.latency(), [this, expired] { handlers_.on_session_expired(expired); });
}

void SimStore::Session::run_next() {
  if (operations_.empty()) return;
  Operation operation = std::move(operations_.front());
  operations_.pop_front();
  run(std::move(operation));
}

void SimStore::Session::run(Operation operation) {
  Random& random = store_.scheduler_.random();
  const auto give_up = [&](ErrorCode code) {
    const Micros wait = random.percent(70) ? store_.latency()
                                           : random.between(0s, MetadataStore::operation_deadline);
    reply(wait, [tell = operation.fail, code] { tell(fail(code, "the store did not answer")); });
  };
  if (!store_.reaches(broker)) return give_up(ErrorCode::store_unavailable);
  land_straggler();

  const Fate fate = operation.is_write && store_.choose_fate
                        ? store_.choose_fate(broker, operation.writes)
                        : Fate::answered;
  if (fate == Fate::answered) return reply(store_.latency(), operation.apply(operation.writes));
  give_up(ErrorCode::outcome_unknown);
  if (fate == Fate::lands_unheard) {
    operation.apply(operation.writes);
  } else if (fate == Fate::lands_late) {
    straggler_ = std::move(operation);
    store_.scheduler_.after(random.between(0s, longest_straggle),
                            [self = shared_from_this()] { self->land_straggler(); });
  }
}

void SimStore::Session::land_straggler() {
  if (const auto late = std::exchange(straggler_, std::nullopt)) late->apply(late->writes);
}

void SimStore::Session::reply(Micros delay, Task task) {
  if (loop_ == nullptr) return;
  Scheduler& scheduler = store_.scheduler_;
  replies_.push_back(std::move(task));
  last_reply_due_ = std::max(last_reply_due_, scheduler.now() + delay);
  scheduler.after(last_reply_due_ - scheduler.now(), [self = shared_from_this()] {
    if (self->loop_ != nullptr) self->loop_->interrupt([self] { self->hand_over_reply(); });
  });
}

void SimStore::Session::hand_over_reply() {
  if (replies_.empty()) return;
  const Task task = std::move(replies_.front());
  replies_.pop_front();
  task();
}

void SimStore::Session::watch() {
  const Micros now = store_.scheduler_.now();
  if (loop_ != nullptr && !loop_->paused() && store_.reaches(broker)) {
    last_heard_ = now;
    expired_ = false;
  } else if (!expired_ && now - last_heard_ > *store_.session_timeout) {
    expired_ = true;
    store_.end_session(*this);
  }
  if (expired_ && loop_ == nullptr) return;
  store_.scheduler_.after(session_check_interval, [self = shared_from_this()] { self->watch(); });
}

}  // namespace regent::sim
