#include "cluster/quorum/quorum_store.h"

#include "cluster/base/logging.h"
#include "cluster/base/text.h"
#include "cluster/config/config_keys.h"
#include "cluster/config/settings.h"
#include "cluster/quorum/quorum_node.h"
#include "cluster/store/quorum_control.h"
#include "cluster/store/store_rules.h"

namespace regent {
namespace quorum {
namespace {

/// MetadataStore's calls as commands, and its promises about callbacks.
class QuorumStore final : public MetadataStore, public QuorumControl {
 public:
  QuorumStore(EventLoop& loop, QuorumNode::Parts parts)
      : loop_(loop), node_(loop, std::move(parts)) {}

  void start(Handlers handlers) override { node_.start(std::move(handlers)); }
  StoreHealth health() const override { return node_.health(); }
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
    node_.links().accept(std::move(connection));
  }
  bool leads() const override { return node_.leads(); }
  void retire() override { node_.retire(); }

  void hand_over(Task done) override {
    node_.elections().hand_over(
        [this, done = std::move(done)] { loop_.post(lifetime_.guard(done)); });
  }

  void add_voter(const VoterAddress& voter, Callback<Status> done) override {
    node_.steward().add(voter, later(std::move(done)));
  }

  void remove_voter(BrokerId broker, Callback<Status> done) override {
    node_.steward().remove(broker, later(std::move(done)));
  }

 private:
  static Status succeed(const Answer& /*answer*/) { return {}; }

  template <class Outcome>
  void call(Command command, auto extract, Callback<Outcome> done) {
    node_.submit(std::move(command), [extract, done = std::move(done)](Result<Answer> answer) {
      if (done) done(answer ? Outcome(extract(*answer)) : Outcome(answer.error()));
    });
  }

  Callback<Status> later(Callback<Status> done) {
    return [this, done = std::move(done)](const Status& status) {
      if (done) loop_.post(lifetime_.guard([done, status] { done(status); }));
    };
  }

  EventLoop& loop_;
  QuorumNode node_;
  Lifetime lifetime_;
};

Result<JournalContents> recover_or_begin(Journal& journal, const BrokerConfig& config,
                                         EventLoop& loop) {
  REGENT_ASSIGN(found, journal.read());
  if (found && found->broker == config.id) {
    const Bytes& state = found->log.snapshot.data;
    if (!state.empty()) REGENT_TRY(decode_state(state));
    REGENT_TRY(journal.recover());
    return std::move(*found);
  }
  // One that holds nothing may be left from a start that was refused for its id.
  if (found && (found->log.ballot.term > 0 || !found->log.snapshot.data.empty())) {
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
  Participant::Settings settings{{config.id, config.advertised},
                                 broker_settings({}, config.id, config.file).session_timeout,
                                 bytes_between_snapshots(config)};
  for (const VoterAddress& voter : config.quorum_voters) offer.voters.push_back(voter.broker);
  if (const auto& first = contents.log.snapshot; first.index == 0 && !first.data.empty()) {
    offer.import = crc32c(first.data);
  }
  return std::unique_ptr<MetadataStore>(std::make_unique<QuorumStore>(
      platform.loop, QuorumNode::Parts{platform.network, std::move(platform.greeting),
                                       std::move(journal), std::move(contents), std::move(settings),
                                       config.quorum_voters, std::move(offer)}));
}

}  // namespace regent
