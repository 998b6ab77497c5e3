#include "tests/sim/scenarios/story.h"

#include <cstdlib>

#include "cluster/base/text.h"

namespace regent::sim {

namespace {

constexpr Duration patience = 30s;

ClusterOptions options_for(const Stage& stage) {
  const char* seed = std::getenv("REGENT_SIM_SEED");
  ClusterOptions options{
      .seed = static_cast<std::uint64_t>(parse_integer(seed != nullptr ? seed : "").value_or(1)),
      .brokers = 5,
      .loss = stage.loss,
      .settings = stage.settings,
      .cleaning = stage.cleaning,
      .trace = std::getenv("REGENT_SIM_TRACE") != nullptr};
  options.settings.insert({{"min.insync.replicas", "2"},
                           {"replica.lag.time.max.ms", "3000"},
                           {"auto.leader.rebalance.enable", "false"}});
  return options;
}

std::string letters(const BrokerList& brokers) {
  std::string text;
  for (const BrokerId broker : std::set(brokers.begin(), brokers.end()))
    text += static_cast<char>('A' + raw(broker) - 1);
  return text;
}

}  // namespace

Story::Story(const Stage& stage) : Cluster(options_for(stage)) {
  store.session_timeout = stage.store_session_timeout;
  machine(D).start();
  until([&] { return machine(D).broker().ready(); });
  await_recovery(*this);
  ask(CreateTopic{.topic = partition.topic, .assignment = {stage.replicas}});
  await_recovery(*this);
  wait(500ms);
}

void Story::until(const std::function<bool()>& condition) {
  if (scheduler.run_until(condition, patience)) return;
  throw std::runtime_error("waited in vain" +
                           (stored().partition(partition) != nullptr ? ", with " + roles() : ""));
}

void Story::until(std::string_view expected_roles) {
  if (scheduler.run_until([&] { return roles() == expected_roles; }, patience)) return;
  throw std::runtime_error(fmt::format("expected {}, but it is {}", expected_roles, roles()));
}

std::string Story::roles() const {
  std::string text = state().leader ? "leader " + letters({*state().leader}) : "no leader";
  if (!state().isr.empty()) text += ", ISR " + letters(state().isr);
  if (!state().elr.empty()) text += ", ELR " + letters(state().elr);
  return text;
}

const Log* Story::log(BrokerId broker) {
  return machine(broker).broker().log_of(
      {stored().topic(partition.topic)->id, partition.partition});
}

std::vector<HistoryEvent> Story::history(EventKind kind) {
  wait(100ms);  // For the latest commit to be confirmed.
  std::vector<HistoryEvent> events = machine(*controller()).broker().history({});
  std::erase_if(events, [&](const HistoryEvent& event) { return event.kind != kind; });
  return events;
}

void Story::send(std::string_view values) {
  const std::vector<std::string_view> pieces = split(values, ' ');
  producer_.send({pieces.begin(), pieces.end()});
}

Offset Story::write(std::string_view values) {
  send(values);
  until([&] { return producer_.unfinished() == 0; });
  return acknowledged(std::string(split(values, ' ').front())).value();
}

std::optional<Offset> Story::acknowledged(const std::string& first_value) const {
  const auto found = producer_.acknowledged().find(first_value);
  return found != producer_.acknowledged().end() ? std::optional(found->second) : std::nullopt;
}

Story::Reply Story::send_to(BrokerId broker, const Write& write) {
  const Reply reply = std::make_shared<Reply::element_type>();
  client_.produce(broker, write, [reply](const auto* answer) {
    if (answer != nullptr) *reply = *answer;
  });
  return reply;
}

PartitionClient::Produced Story::write_to(BrokerId broker, const Write& write) {
  const Reply reply = send_to(broker, write);
  until([&] { return reply->has_value(); });
  return **reply;
}

PartitionClient::Listed Story::latest_offset(BrokerId broker) {
  std::optional<PartitionClient::Listed> listed;
  client_.latest_offset(broker, state().leader_epoch, [&](const auto* answer) {
    if (answer != nullptr) listed = *answer;
  });
  until([&] { return listed.has_value(); });
  return *listed;
}

PartitionClient::Deleted Story::delete_below(Offset offset) {
  std::optional<PartitionClient::Deleted> deleted;
  client_.delete_below(*state().leader, offset, [&](const auto* answer) {
    if (answer != nullptr) deleted = *answer;
  });
  until([&] { return deleted.has_value(); });
  return *deleted;
}

KafkaError Story::fetch_error(BrokerId broker, Offset offset, LeaderEpoch epoch) {
  std::optional<KafkaError> error;
  client_.fetch(broker, offset, epoch, [&](const auto* answer) {
    if (answer != nullptr) error = answer->error;
  });
  until([&] { return error.has_value(); });
  return *error;
}

KafkaError Story::epoch_end_error(BrokerId broker, LeaderEpoch asked, LeaderEpoch current) {
  std::optional<KafkaError> error;
  client_.end_of_epoch(broker, asked, current, [&](const auto* answer) {
    if (answer != nullptr) error = answer->error;
  });
  until([&] { return error.has_value(); });
  return *error;
}

Result<AdminReply> Story::try_to(AdminRequest request, std::optional<BrokerId> through) {
  std::optional<Result<AdminReply>> outcome;
  machine(through ? *through : *controller()).run([&](Broker& broker) {
    broker.submit(std::move(request), {"administrator"},
                  [&](Result<AdminReply> reply) { outcome = std::move(reply); });
  });
  until([&] { return outcome.has_value(); });
  return *outcome;
}

void Story::move_to(const BrokerList& replicas, std::optional<std::int64_t> throttle) {
  ask(StartReassignment{.partitions = {{partition.topic, partition.partition, replicas}},
                        .throttle = throttle});
}

void Story::withhold(const std::string& value, BrokerId from_broker) {
  // A record ends in its value's length (zigzag), the value, and a count of no headers.
  const Bytes record_end = static_cast<char>(2 * value.size()) + value + '\0';
  network.hold_frames([record_end, host = machine(from_broker).host()](const auto&, const auto& to,
                                                                       ByteView frame) {
    return to == host && frame.find(record_end) != ByteView::npos;
  });
}

void Story::set_store_reachable(bool reachable) {
  for (const BrokerId id : ids()) store.set_reachable(id, reachable);
}

void Story::replace_controller(BrokerId successor) {
  set_store_reachable(false);
  store.set_reachable(successor, true);
  machine(*controller()).kill();
  until([&] { return controller() == successor; });
  set_store_reachable(true);
}

void Story::lose_unsynced_records(BrokerId broker) {
  machine(broker).lose_power();
  for (const std::string& path : segment_files(machine(broker), partition))
    machine(broker).disk().cut_file(path, 0);
}

std::string Story::ending() {
  heal();
  await(*this, [&] {
    return producer_.unfinished() > 0 ? "the producer is still waiting" : unrecovered(*this);
  });
  return join(verify_everything(*this).at(partition), " ");
}

}  // namespace regent::sim
