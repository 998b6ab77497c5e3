#include "tests/sim/world/sim_store.h"

#include "cluster/store/store_rules.h"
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
             REGENT_TRY(store.set_seat(after_claim(store.seat_, seen, claimant)));
             store.seat_session_ = &session;
             return store.seat_.epoch;
           });
  }

  void resign(ControllerEpoch epoch, Callback<Status> done) override {
    submit(std::move(done), {}, [=](SimStore& store, Session&, const Writes&) {
      return store.set_seat(after_resignation(store.seat_, epoch));
    });
  }

  void challenge(ControllerEpoch epoch, Callback<Result<std::int64_t>> done) override {
    submit(std::move(done), {},
           [=](SimStore& store, Session&, const Writes&) -> Result<std::int64_t> {
             REGENT_TRY(store.set_seat(after_challenge(store.seat_, epoch)));
             return store.seat_.challenged;
           });
  }

  void answer(ControllerEpoch epoch, std::int64_t number, Callback<Status> done) override {
    submit(std::move(done), {}, [=](SimStore& store, Session&, const Writes&) {
      return store.set_seat(after_answer(store.seat_, epoch, number));
    });
  }

  void load(Callback<Result<StoreContents>> done) override {
    submit(std::move(done), {},
           [](SimStore& store, Session&, const Writes&) { return store.contents_; });
  }

  void commit(ControllerEpoch epoch, std::vector<StoreWrite> batch,
              Callback<Status> done) override {
    REGENT_CHECK(check_writes(batch).ok());
    submit(std::move(done), std::move(batch),
           [=](SimStore& store, Session& session, const Writes& writes) -> Status {
             REGENT_TRY(check_held(store.seat_, epoch));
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
  void submit(Callback<Outcome> done, Writes&& writes, const Effect& effect) {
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
  set_member(unreachable_, broker, !reachable);
}

void SimStore::set_deaf(BrokerId broker, bool deaf) { set_member(deaf_, broker, deaf); }

void SimStore::set_member(std::set<BrokerId>& hindered, BrokerId broker, bool member) {
  if (member) {
    hindered.insert(broker);
  } else if (hindered.erase(broker) > 0) {
    for (const auto& session : sessions_) session->tell_seat();
  }
}

void SimStore::expire_session(BrokerId broker) {
  for (const auto& session : sessions_) {
    if (session->broker == broker && session->has_process()) end_session(*session);
  }
}

Status SimStore::set_seat(const Result<Seat>& seat) {
  REGENT_TRY(seat);
  seat_ = *seat;
  // Not at once, so that whoever changed it has the answer before the news.
  scheduler_.after(0us, [this] {
    for (const auto& session : sessions_) session->tell_seat();
  });
  return {};
}

void SimStore::end_session(Session& session) {
  // Refused, harmlessly, if the holder has resigned.
  if (seat_session_ == &session) std::ignore = set_seat(after_resignation(seat_, seat_.epoch));
  if (!session.announced) return;
  for (const auto& other : sessions_) {
    if (other.get() != &session) other->tell_expiry(session.broker);
  }
}

}  // namespace regent::sim
