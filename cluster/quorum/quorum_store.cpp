#include "cluster/quorum/quorum_store.h"

#include <algorithm>

#include "cluster/base/logging.h"
#include "cluster/base/text.h"
#include "cluster/config/config_keys.h"
#include "cluster/config/settings.h"
#include "cluster/quorum/election_timer.h"
#include "cluster/quorum/health_monitor.h"
#include "cluster/quorum/leader_client.h"
#include "cluster/quorum/membership_manager.h"
#include "cluster/store/quorum_control.h"
#include "cluster/store/store_rules.h"

namespace regent {
namespace quorum {
namespace {

constexpr int least_ticks_per_timeout = 20;
constexpr Duration longest_tick = 50ms;
constexpr int ticks_per_report = 4;

/// A change to any other field can wait for the next periodic report.
bool needs_report(const PeerState& one, const PeerState& other) {
  const auto urgent_fields = [](const PeerState& it) {
    std::vector<VoterState> states;
    if (it.status)
      std::ranges::transform(it.status->voters, std::back_inserter(states), &VoterStatus::state);
    return std::tuple(it.quorum, it.term, it.role, it.serving, it.retired, it.problem, it.members,
                      it.seat, it.latency.has_value(), states);
  };
  return urgent_fields(one) != urgent_fields(other);
}

/// The parts of one broker's quorum store, wired together. Every event schedules a review, in
/// which the view is refreshed and each part then acts on it.
class QuorumStore final : public MetadataStore, public QuorumControl {
 public:
  struct Parts {
    Network& network;
    Bytes greeting;
    std::unique_ptr<Journal> journal;
    JournalContents contents;
    RaftReplica::Settings settings;
    std::vector<VoterAddress> configured;
    FoundingOffer offer;
  };

  QuorumStore(EventLoop& loop, Parts parts);

  void start(Handlers handlers) override;
  StoreHealth health() const override { return monitor_.health(); }
  void announce(const SeatHolder& /*broker*/) override {}
  QuorumControl* quorum() override { return this; }

  void claim(ControllerEpoch seen, const SeatHolder& claimant,
             Callback<Result<ControllerEpoch>> done) override {
    call(
        {.operation = Operation::claim, .epoch = seen, .claimant = claimant},
        [](const Answer& answer) { return answer.seat.epoch; }, std::move(done));
  }

  void resign(ControllerEpoch epoch, Callback<Status> done) override {
    call({.operation = Operation::resign, .epoch = epoch}, succeed, std::move(done));
  }

  void challenge(ControllerEpoch epoch, Callback<Result<std::int64_t>> done) override {
    call(
        {.operation = Operation::challenge, .epoch = epoch},
        [](const Answer& answer) { return answer.seat.challenged; }, std::move(done));
  }

  void answer(ControllerEpoch epoch, std::int64_t number, Callback<Status> done) override {
    call({.operation = Operation::answer, .epoch = epoch, .challenge = number}, succeed,
         std::move(done));
  }

  void load(Callback<Result<StoreContents>> done) override {
    call(
        {.operation = Operation::load}, [](Answer& answer) { return std::move(answer.contents); },
        std::move(done));
  }

  void commit(ControllerEpoch epoch, std::vector<StoreWrite> writes,
              Callback<Status> done) override {
    if (const Status valid = check_writes(writes); !valid) return later(std::move(done))(valid);
    call({.operation = Operation::commit, .epoch = epoch, .writes = std::move(writes)}, succeed,
         std::move(done));
  }

  void accept(std::unique_ptr<Connection> connection) override {
    peers_.accept(std::move(connection));
  }
  bool leads() const override;
  void retire() override;

  void note_frozen(const Endpoint& endpoint) override {
    peers_.forget_state(endpoint);
    elections_.on_gone(endpoint);
    review_.schedule();
  }

  void note_stalled(const Endpoint& endpoint) override {
    const PeerState* heard = peers_.state(endpoint);
    if (heard == nullptr || heard->term != replica_.log().election.term) return;
    peers_.count_as_heard(endpoint);
    replica_.with_consensus([&](Consensus& consensus) { consensus.count_as_heard(heard->member); });
  }

  void hand_over(Task done) override {
    elections_.hand_over([this, done = std::move(done)] { loop_.post(lifetime_.guard(done)); });
  }

  void add_voter(const VoterAddress& voter, Callback<Status> done) override {
    membership_.add(voter, later(std::move(done)));
  }

  void remove_voter(BrokerId broker, Callback<Status> done) override {
    membership_.remove(broker, later(std::move(done)));
  }

 private:
  static Status succeed(const Answer& /*answer*/) { return {}; }

  template <class Outcome>
  void call(Command command, auto extract, Callback<Outcome> done) {
    submit(std::move(command), [extract, done = std::move(done)](Result<Answer> answer) {
      if (done) done(answer ? Outcome(extract(*answer)) : Outcome(answer.error()));
    });
  }

  Callback<Status> later(Callback<Status> done) {
    return [this, done = std::move(done)](const Status& status) {
      if (done) loop_.post(lifetime_.guard([done, status] { done(status); }));
    };
  }

  void submit(Command command, Callback<Result<Answer>> done);
  PeerConnections::Handlers peer_handlers();
  RaftReplica::Handlers replica_handlers();
  void tick();
  void review();
  /// Founds the quorum if this broker is the one to do so. Returns why there is none yet.
  std::optional<Error> review_founding();
  void publish_state();
  void publish_seat();
  void tolerate_slow_disks();

  EventLoop& loop_;
  const Duration tick_interval_;
  MetadataStore::Handlers handlers_;
  Deferred review_;
  Lifetime lifetime_;

  PeerConnections peers_;
  RaftReplica replica_;
  QuorumView view_;
  ElectionTimer elections_;
  MembershipManager membership_;
  LeaderClient client_;
  HealthMonitor monitor_;

  Timer tick_timer_;
  std::int64_t ticks_ = 0;
  std::optional<PeerState> published_;  ///< Reset when the next report is due.
  std::optional<Seat> seat_;
  Index seat_as_of_ = 0;
  bool led_ = false;
  bool import_passed_over_ = false;
};

QuorumStore::QuorumStore(EventLoop& loop, Parts parts)
    : loop_(loop),
      tick_interval_(
          std::min(parts.settings.election_timeout / least_ticks_per_timeout, longest_tick)),
      review_(loop, [this] { review(); }),
      peers_(loop, parts.network, std::move(parts.greeting), parts.settings.election_timeout,
             peer_handlers()),
      replica_(loop, std::move(parts.journal), std::move(parts.contents), parts.settings,
               replica_handlers()),
      view_(parts.configured, std::move(parts.offer), replica_, peers_),
      elections_(loop, replica_, view_, parts.settings.election_timeout),
      membership_(loop, replica_, view_, peers_),
      client_(loop, replica_, view_, peers_),
      monitor_(loop, view_, parts.configured, ticks_per_report * tick_interval_) {}

PeerConnections::Handlers QuorumStore::peer_handlers() {
  return {.on_change = [this] { review_.schedule(); },
          .on_closed =
              [this](const Endpoint& endpoint, bool refused) {
                client_.on_peer_closed(endpoint);
                if (refused) elections_.on_gone(endpoint);
              },
          .on_answer = [this](Answer answer) { client_.on_answer(std::move(answer)); },
          .on_envelope =
              [this](Envelope envelope) {
                // A broker that is being added knows no members yet, but must answer.
                peers_.want(envelope.from.address.endpoint);
                replica_.receive(std::move(envelope));
              },
          .on_request =
              [this](Request request, Callback<Answer> reply) {
                replica_.perform(std::move(request), std::move(reply));
              }};
}

RaftReplica::Handlers QuorumStore::replica_handlers() {
  return {.can_reach = [this](const Member& to) { return peers_.has_room(to.address.endpoint); },
          .send = [this](const Endpoint& to,
                         Envelope envelope) { peers_.send(to, std::move(envelope)); },
          .on_change = [this] { review_.schedule(); },
          .on_unusable =
              [this](const Error& error) {
                loop_.post(lifetime_.guard([this, error] {
                  if (const auto tell = handlers_.on_unusable) tell(error);
                }));
              }};
}

void QuorumStore::start(Handlers handlers) {
  handlers_ = std::move(handlers);
  tick_timer_ = loop_.after(tick_interval_, [this] { tick(); });
  review();
}

void QuorumStore::submit(Command command, Callback<Result<Answer>> done) {
  client_.submit(std::move(command), std::move(done));
  if (monitor_.health().unreachable_since)
    client_.refuse_waiting({ErrorCode::store_unavailable, monitor_.health().problem});
  review_.schedule();
}

void QuorumStore::retire() {
  replica_.retired = true;
  review_.schedule();
}

bool QuorumStore::leads() const {
  return led_ && replica_.consensus().is_established() && !replica_.handing_over;
}

void QuorumStore::tick() {
  tick_timer_ = loop_.after(tick_interval_, [this] { tick(); });
  if (++ticks_ % ticks_per_report == 0) published_.reset();
  peers_.tick(tick_interval_);
  tolerate_slow_disks();
  replica_.tick(tick_interval_);
  monitor_.tick(tick_interval_);
  review_.schedule();
}

/// Raft's messages wait for the disk, and a slow sync is no reason for an election.
void QuorumStore::tolerate_slow_disks() {
  const bool own_are_held = view_.own().writing;
  for (const PeerState* heard : view_.all_states()) {
    const bool held = heard->writing || (own_are_held && view_.own().role == Role::leader);
    if (!held || heard->member == replica_.id() || !heard->problem.empty() ||
        heard->term != replica_.log().election.term) {
      continue;
    }
    replica_.with_consensus([&](Consensus& consensus) { consensus.count_as_heard(heard->member); });
  }
}

void QuorumStore::review() {
  view_.refresh();
  const std::optional<Error> obstacle = review_founding();
  elections_.review();
  membership_.review();
  monitor_.review(obstacle);
  if (monitor_.health().unreachable_since)
    client_.refuse_waiting({ErrorCode::store_unavailable, monitor_.health().problem});
  client_.review();
  publish_state();
  publish_seat();
}

std::optional<Error> QuorumStore::review_founding() {
  const PeerState& own = view_.own();
  if (view_.is_founded()) {
    if (own.offer.import && !std::exchange(import_passed_over_, true)) {
      log_warning(
          "the metadata imported on this broker is not used: another voter holds the quorum's");
    }
    return std::nullopt;
  }
  Result<QuorumView::Founding> founding = view_.plan_founding();
  if (!founding) return founding.error();
  if (founding->founder == own.broker && own.problem.empty()) {
    log_info("founding the metadata quorum{}",
             own.offer.import ? " with the imported metadata" : "");
    replica_.found(std::move(founding->voters));
  }
  return fail(ErrorCode::store_unavailable, "broker {} has yet to found it", founding->founder);
}

void QuorumStore::publish_state() {
  if (published_ && !needs_report(*published_, view_.own())) return;
  published_ = view_.own();
  peers_.publish(*published_);
}

void QuorumStore::publish_seat() {
  const auto& leader = view_.leader();
  // The first seat must come from a leader, since others may be stale. And the store promises to
  // answer a claim before it reports the seat that the claim made.
  if ((!seat_ && !(leader && leader->serving)) || client_.is_claiming()) return;
  const std::vector<const PeerState*> heard = view_.all_states();
  const PeerState& newest = **std::ranges::max_element(heard, {}, &PeerState::applied);
  if (newest.applied > seat_as_of_) {
    seat_as_of_ = newest.applied;
    if (std::exchange(seat_, newest.seat) != newest.seat) {
      loop_.post(lifetime_.guard([tell = handlers_.on_seat, seat = newest.seat] { tell(seat); }));
    }
  }
  const bool leading = view_.own().serving;
  if (std::exchange(led_, leading) != leading && leading && handlers_.on_elected) {
    loop_.post(lifetime_.guard(handlers_.on_elected));
  }
}

Result<JournalContents> recover_or_begin(Journal& journal, const BrokerConfig& config,
                                         EventLoop& loop) {
  REGENT_ASSIGN(found, journal.read());
  if (found && found->broker == config.id) {
    const Bytes& state = found->log.snapshot.data;
    if (!state.empty()) REGENT_TRY(decode_state(state));
    REGENT_TRY(journal.recover());
    return std::move(*found);
  }
  // An empty journal of another broker is replaced: a start with a mistaken id may have left it.
  if (found && (found->log.election.term > 0 || !found->log.snapshot.data.empty())) {
    return fail(ErrorCode::invalid_config,
                "the quorum's folder {0} belongs to broker {1}, not to broker {2}; set "
                "broker.id={1}, or move the folder away",
                printable(config.metadata_dir), found->broker, config.id);
  }
  JournalContents fresh{config.id, new_member_id(loop.random())};
  REGENT_TRY(journal.rewrite(fresh));
  return fresh;
}

std::int64_t bytes_between_snapshots(const BrokerConfig& config) {
  const std::string key = "metadata.log.max.record.bytes.between.snapshots";
  const auto set = config.file.find(key);
  return *parse_integer(set != config.file.end() ? set->second : *find_broker_key(key)->built_in);
}

}  // namespace
}  // namespace quorum

Result<std::unique_ptr<MetadataStore>> open_quorum_store(const BrokerConfig& config,
                                                         QuorumPlatform platform) {
  using namespace quorum;
  REGENT_ASSIGN(journal, Journal::open(platform.disk, config.metadata_dir));
  REGENT_ASSIGN(contents, recover_or_begin(*journal, config, platform.loop));

  FoundingOffer offer{.cluster_id = std::move(platform.cluster_id)};
  RaftReplica::Settings settings{{config.id, config.advertised},
                                 broker_settings({}, config.id, config.file).session_timeout,
                                 bytes_between_snapshots(config)};
  for (const VoterAddress& voter : config.quorum_voters) offer.voters.push_back(voter.broker);
  if (const auto& first = contents.log.snapshot; first.index == 0 && !first.data.empty()) {
    offer.import = crc32c(first.data);
  }
  return std::unique_ptr<MetadataStore>(std::make_unique<QuorumStore>(
      platform.loop,
      QuorumStore::Parts{platform.network, std::move(platform.greeting), std::move(journal),
                         std::move(contents), std::move(settings), config.quorum_voters,
                         std::move(offer)}));
}

}  // namespace regent
