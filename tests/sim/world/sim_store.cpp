#include "tests/sim/world/sim_store.h"

#include "tests/sim/world/sim_store_session.h"

namespace regent::sim {

class SimStore::Client final : public MetadataStore {
 public:
  Client(SimStore& store, std::shared_ptr<Session> session)
      : store_(store), session_(std::move(session)) {}
  ~Client() override { session_->release(); }

  void start(Handlers handlers) override { session_->start(std::move(handlers)); }
  void announce(const SeatHolder& /*broker*/) override { session_->announced = true; }

  StoreHealth health() const override {
    return {.kind = "simulated", .reachable = store_.reaches(session_->broker)};
  }

  void claim(ControllerEpoch seen, const SeatHolder& claimant,
             Callback<Result<ControllerEpoch>> done) override {
    submit(std::move(done), {},
           [=](SimStore& store, Session& session, const Writes&) -> Result<ControllerEpoch> {
             if (store.seat_.epoch != seen)
               return fail(ErrorCode::fenced, "the seat was claimed first");
             store.resigned_ = false;
             store.seat_session_ = &session;
             store.set_seat({.epoch = next(seen), .holder = claimant});
             return next(seen);
           });
  }

  void resign(ControllerEpoch epoch, Callback<Status> done) override {
    submit(std::move(done), {}, [=](SimStore& store, Session&, const Writes&) -> Status {
      REGENT_TRY(store.check_epoch(epoch));
      store.resigned_ = true;
      store.set_seat({epoch, std::nullopt, store.seat_.challenged, store.seat_.answered});
      return {};
    });
  }

  void challenge(ControllerEpoch epoch, Callback<Result<std::int64_t>> done) override {
    submit(std::move(done), {},
           [=](SimStore& store, Session&, const Writes&) -> Result<std::int64_t> {
             REGENT_TRY(store.check_epoch(epoch));
             Seat seat = store.seat_;
             ++seat.challenged;
             store.set_seat(seat);
             return seat.challenged;
           });
  }

  void answer(ControllerEpoch epoch, std::int64_t number, Callback<Status> done) override {
    submit(std::move(done), {}, [=](SimStore& store, Session&, const Writes&) -> Status {
      REGENT_TRY(store.check_epoch(epoch));
      Seat seat = store.seat_;
      seat.answered = std::max(seat.answered, number);
      store.set_seat(seat);
      return {};
    });
  }

  void load(Callback<Result<StoreContents>> done) override {
    submit(std::move(done), {},
           [](SimStore& store, Session&, const Writes&) { return store.contents_; });
  }

  void commit(ControllerEpoch epoch, std::vector<StoreWrite> batch,
              Callback<Status> done) override {
    std::size_t bytes = 0;
    for (const StoreWrite& write : batch) {
      REGENT_CHECK(!write.value || !write.value->empty());
      bytes += write.key.size() + (write.value ? write.value->size() : 0) + write_overhead;
    }
    REGENT_CHECK(bytes <= commit_limit);
    submit(std::move(done), std::move(batch),
           [=](SimStore& store, Session& session, const Writes& writes) -> Status {
             REGENT_TRY(store.check_epoch(epoch));
             for (const StoreWrite& write : writes) {
               if (write.value) {
                 store.contents_[write.key] = *write.value;
               } else {
                 store.contents_.erase(write.key);
               }
             }
             if (store.on_commit) store.on_commit(session.broker, epoch, writes);
             return {};
           });
  }

 private:
  using Writes = std::vector<StoreWrite>;

  /// `effect` may run after this client is gone.
  template <class Outcome, class Effect>
  void submit(Callback<Outcome> done, Writes writes, Effect effect) {
    auto apply = [&store = store_, &session = *session_, done,
                  effect](const Writes& landed) -> Task {
      return [done, outcome = Outcome(effect(store, session, landed))]() mutable {
        done(std::move(outcome));
      };
    };
    session_->submit({.is_write = !std::same_as<Outcome, Result<StoreContents>>,
                      .writes = std::move(writes),
                      .apply = std::move(apply),
                      .fail = std::move(done)});
  }

  SimStore& store_;
  std::shared_ptr<Session> session_;
};

std::unique_ptr<MetadataStore> SimStore::attach(BrokerId broker, SimLoop& loop) {
  // A broker's new session replaces the entry of its last, whose expiry then goes unreported.
  for (const auto& session : sessions_) {
    if (session->broker == broker) session->announced = false;
  }
  sessions_.push_back(std::make_shared<Session>(*this, broker, loop));
  return std::make_unique<Client>(*this, sessions_.back());
}

void SimStore::set_reachable(BrokerId broker, bool reachable) {
  if (!reachable) {
    unreachable_.insert(broker);
  } else if (unreachable_.erase(broker) > 0) {
    for (const auto& session : sessions_) session->tell_seat();
  }
}

void SimStore::expire_session(BrokerId broker) {
  for (const auto& session : sessions_) {
    if (session->broker == broker && session->has_process()) end_session(*session);
  }
}

Status SimStore::check_epoch(ControllerEpoch epoch) const {
  if (epoch == seat_.epoch && !resigned_) return {};
  return fail(ErrorCode::fenced, "controller epoch {} is over", epoch);
}

void SimStore::set_seat(const Seat& seat) {
  seat_ = seat;
  for (const auto& session : sessions_) session->tell_seat();
}

void SimStore::end_session(Session& session) {
  if (seat_session_ == &session && seat_.holder) {
    set_seat({seat_.epoch, std::nullopt, seat_.challenged, seat_.answered});
  }
  if (!session.announced) return;
  for (const auto& other : sessions_) {
    if (other.get() != &session) other->tell_expiry(session.broker);
  }
}

}  // namespace regent::sim
