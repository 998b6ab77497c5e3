#include "cluster/store/store_backend.h"

#include <thread>

#include "cluster/store/store_rules.h"
#include "cluster/store/store_worker.h"

namespace regent {
namespace {

/// Lets a backend that keeps its deadline give its own, more exact answer.
constexpr Duration deadline_slack = 250ms;
/// After this a thread stuck in a dead disk or name server is left behind.
constexpr Duration exit_timeout = 2s;

class ThreadedStore final : public MetadataStore {
 public:
  ThreadedStore(std::unique_ptr<StoreBackend> backend, StoreHealth health, EventLoop& loop)
      : loop_(loop) {
    const auto deliver = lifetime_.guard([this](StoreWorker::Event event) { handle(event); });
    worker_ = std::make_shared<StoreWorker>(
        std::move(backend), std::move(health), [&loop, deliver](StoreWorker::Event event) {
          loop.post([receive = deliver, event = std::move(event)]() mutable {
            receive(std::move(event));
          });
        });
  }

  ~ThreadedStore() override {
    if (!thread_.joinable()) return;
    if (worker_->stop(exit_timeout)) {
      thread_.join();
    } else {
      thread_.detach();
    }
  }

  void start(Handlers handlers) override {
    REGENT_CHECK(!thread_.joinable());
    handlers_ = std::move(handlers);
    thread_ = std::thread([worker = worker_] { worker->run(); });
  }

  StoreHealth health() const override { return worker_->health(); }
  void announce(const SeatHolder& broker) override { worker_->announce(broker); }

  void claim(ControllerEpoch seen, const SeatHolder& claimant,
             Callback<Result<ControllerEpoch>> done) override {
    change_seat(
        Kind::write, [=](const Seat& seat) { return after_claim(seat, seen, claimant); },
        yielding(&Seat::epoch, std::move(done)));
  }

  void resign(ControllerEpoch epoch, Callback<Status> done) override {
    change_seat(
        Kind::write, [=](const Seat& seat) { return after_resignation(seat, epoch); },
        yielding_status(std::move(done)));
  }

  void challenge(ControllerEpoch epoch, Callback<Result<std::int64_t>> done) override {
    change_seat(
        Kind::sign_of_life, [=](const Seat& seat) { return after_challenge(seat, epoch); },
        yielding(&Seat::challenged, std::move(done)));
  }

  void answer(ControllerEpoch epoch, std::int64_t number, Callback<Status> done) override {
    change_seat(
        Kind::sign_of_life, [=](const Seat& seat) { return after_answer(seat, epoch, number); },
        yielding_status(std::move(done)));
  }

  void load(Callback<Result<StoreContents>> done) override {
    const auto run = [](StoreBackend& backend, const Task& progress, Instant deadline) -> Outcome {
      REGENT_ASSIGN(contents, backend.load(progress, deadline));
      return Value(std::move(contents));
    };
    submit({.kind = Kind::load, .run = run}, [done = std::move(done)](Outcome outcome) {
      if (!outcome) return done(outcome.error());
      done(std::get<StoreContents>(*std::move(outcome)));
    });
  }

  void commit(ControllerEpoch epoch, std::vector<StoreWrite> writes,
              Callback<Status> done) override {
    auto run = [epoch, writes = std::move(writes)](StoreBackend& backend, const Task&,
                                                   Instant deadline) -> Outcome {
      REGENT_TRY(check_writes(writes));
      REGENT_TRY(backend.commit(epoch, writes, deadline));
      return Value();
    };
    submit({.kind = Kind::write, .run = std::move(run)}, yielding_status(std::move(done)));
  }

 private:
  using Kind = StoreWorker::Kind;
  using Value = StoreWorker::Value;
  using Outcome = Result<Value>;

  struct Pending {
    Kind kind = Kind::write;
    Callback<Outcome> done;
    Timer overdue;
  };

  template <class T>
  static Callback<Outcome> yielding(T Seat::* field, Callback<Result<T>> done) {
    return [field, done = std::move(done)](Outcome outcome) {
      if (!outcome) return done(outcome.error());
      done(std::get<Seat>(*outcome).*field);
    };
  }

  static Callback<Outcome> yielding_status(Callback<Status> done) {
    return [done = std::move(done)](const Outcome& outcome) {
      if (done) done(outcome ? Status() : outcome.error());
    };
  }

  void change_seat(Kind kind, SeatRule rule, Callback<Outcome> done) {
    auto run = [rule = std::move(rule)](StoreBackend& backend, const Task&,
                                        Instant deadline) -> Outcome {
      REGENT_ASSIGN(seat, backend.change_seat(rule, deadline));
      return Value(std::move(seat));
    };
    submit({.kind = kind, .run = std::move(run)}, std::move(done));
  }

  void submit(StoreWorker::Operation operation, Callback<Outcome> done) {
    const std::uint64_t id = operation.id = ++last_id_;
    pending_[id] = {operation.kind, std::move(done)};
    if (const StoreHealth known = health(); known.unreachable_since) {
      return loop_.post(lifetime_.guard([this, id, problem = known.problem] {
        finish(id, Error{ErrorCode::store_unavailable, problem});
      }));
    }
    operation.deadline = std::chrono::steady_clock::now() + operation_deadline;
    worker_->submit(std::move(operation));
    watch_deadline(id);
  }

  void watch_deadline(std::uint64_t id) {
    pending_.at(id).overdue = loop_.after(operation_deadline + deadline_slack, [this, id] {
      const StoreWorker::Stage stage = worker_->withdraw(id);
      if (stage == StoreWorker::Stage::progressing) return watch_deadline(id);
      const bool harmless =
          stage == StoreWorker::Stage::withdrawn || pending_.at(id).kind == Kind::load;
      finish(id, fail(harmless ? ErrorCode::store_unavailable : ErrorCode::outcome_unknown,
                      "the metadata store at {} did not answer within {} s", health().location,
                      operation_deadline / 1s));
    });
  }

  void finish(std::uint64_t id, Outcome outcome) {
    const auto found = pending_.find(id);
    if (found == pending_.end()) return;
    const Callback<Outcome> done = std::move(found->second.done);
    pending_.erase(found);
    done(std::move(outcome));
  }

  void handle(StoreWorker::Event& event) {
    // Takes a copy of the handler, which may destroy the store.
    const auto tell = [](auto handler, const auto& news) {
      if (handler) handler(news);
    };
    std::visit(Overloaded{
                   [&](StoreWorker::Finished& ended) { finish(ended.id, std::move(ended.result)); },
                   [&](Seat& seat) { tell(handlers_.on_seat, seat); },
                   [&](BrokerId& expired) { tell(handlers_.on_session_expired, expired); },
                   [&](Error& unusable) { tell(handlers_.on_unusable, unusable); },
               },
               event);
  }

  EventLoop& loop_;
  Handlers handlers_;
  std::shared_ptr<StoreWorker> worker_;
  std::thread thread_;
  std::map<std::uint64_t, Pending> pending_;
  std::uint64_t last_id_ = 0;
  Lifetime lifetime_;
};

}  // namespace

std::unique_ptr<MetadataStore> on_own_thread(std::unique_ptr<StoreBackend> backend,
                                             std::string kind, std::string location,
                                             EventLoop& loop) {
  StoreHealth health{
      .kind = std::move(kind), .location = std::move(location), .problem = "not connected yet"};
  return std::make_unique<ThreadedStore>(std::move(backend), std::move(health), loop);
}

}  // namespace regent
