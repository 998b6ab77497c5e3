#include "cluster/broker/shutdown.h"

#include "cluster/base/logging.h"

namespace regent {
namespace {

constexpr Duration shutdown_poll = 20ms;
/// The controller commits a change for each replica, so the handover has longer if there are many.
constexpr std::int64_t replicas_a_timeout = 25'000;
constexpr int successor_polls = 50;
/// Lets clients hear from this broker who leads now, rather than find a closed connection.
constexpr Duration linger_for_clients = 100ms;
constexpr Duration longest_resignation = 1s;

/// Whether it still leads a partition that a replica now catching up could take over.
bool can_hand_over_more(const Metadata& metadata, BrokerId self) {
  bool found = false;
  metadata.for_each_partition([&](const Topic&, PartitionIndex, const PartitionState& state) {
    if (state.leader != self) return;
    for (const BrokerId replica : state.replicas) {
      found = found || (replica != self && metadata.broker(replica) != nullptr &&
                        metadata.broker(replica)->can_follow());
    }
  });
  return found;
}

}  // namespace

Shutdown::Shutdown(BrokerContext& context, ControllerLink& link, ControllerElection& seat,
                   const Replication& replication, Task on_finished)
    : context_(context),
      link_(link),
      seat_(seat),
      replication_(replication),
      on_finished_(std::move(on_finished)) {
  const BrokerRecord* self = context_.own_record();
  const bool hand_over = self != nullptr && (context_.settings.controlled_shutdown ||
                                             self->liveness == Liveness::stopping);
  if (!hand_over) {
    finish();
    return;
  }
  log_info("controlled shutdown: handing over");
  seat_.become_reluctant();
  link_.announce_stopping();
  const auto replicas = std::ssize(replication_.table().partitions);
  const Duration timeout = context_.settings.handover_timeout * (1 + replicas / replicas_a_timeout);
  deadline_ = context_.loop.after(timeout, [this, timeout] {
    log_warning("controlled shutdown: could not hand everything over in {} ms; stopping anyway",
                timeout.count());
    finish();
  });
  ask_controller();
}

void Shutdown::later(Duration delay, Task step) {
  next_step_ = context_.loop.after(delay, std::move(step));
}

void Shutdown::ask_controller() {
  link_.submit(StopBrokers{.brokers = {context_.self()}, .force = true},
               {fmt::format("broker {}", context_.self())},
               lifetime_.guard([this](const Result<AdminReply>& reply) {
                 if (reply) return await_handover();
                 // With no quorum majority, as when the whole cluster stops, nobody will answer.
                 const StoreHealth store = context_.store.health();
                 if (store.quorum && store.quorum->spare() < 0) return finish();
                 later(shutdown_poll, [this] { ask_controller(); });
               }));
}

void Shutdown::await_handover() {
  if (replication_.is_matching() || replication_.handovers().any() ||
      can_hand_over_more(context_.metadata, context_.self())) {
    return later(shutdown_poll, [this] { await_handover(); });
  }
  hand_over_seat();
}

void Shutdown::hand_over_seat() {
  if (context_.metadata.live_brokers().empty()) return finish();
  if (seat_.controller() == nullptr) return later(linger_for_clients, [this] { finish(); });
  seat_.retire(lifetime_.guard([this] { await_successor(successor_polls); }));
}

void Shutdown::await_successor(int attempts_left) {
  // Wait for a new controller to hear that this broker is stopping, or it would record a failure.
  const bool succeeded = link_.controller() && link_.controller() != context_.self();
  if (succeeded || attempts_left == 0 || context_.metadata.live_brokers().empty()) {
    return later(linger_for_clients, [this] { finish(); });
  }
  later(shutdown_poll, [this, attempts_left] { await_successor(attempts_left - 1); });
}

void Shutdown::finish() {
  lifetime_.reset();
  const auto end = [this] {
    if (on_finished_) std::exchange(on_finished_, {})();
  };
  deadline_ = context_.loop.after(longest_resignation, end);
  next_step_.reset();
  seat_.retire(lifetime_.guard(end));
}

}  // namespace regent
