#include "tests/sim/cluster/partition_client.h"

#include "cluster/wire/metadata.h"
#include "tests/sim/checks/violation.h"

namespace regent::sim {

using wire::KafkaError;

template <class Request, class Answer>
void PartitionClient::ask(
    BrokerId broker, const Request& request,
    const std::type_identity_t<std::function<void(Ledger&, const Answer&)>>& check,
    Callback<const Answer*> done) {
  Ledger* const ledger = cluster_.checker.ledger_seen_by(broker, partition_);
  client_.call(broker, request, [=, this](const Request::Response* response) {
    if (response == nullptr) return done(nullptr);
    const Answer& answer = response->topics.at(0).partitions.at(0);
    if (ledger != nullptr && ledger == cluster_.checker.ledger_seen_by(broker, partition_))
      check(*ledger, answer);
    if constexpr (requires { answer.current_leader; }) follow_hint(answer.current_leader);
    done(&answer);
  });
}

void PartitionClient::refresh_route(Task done) {
  const auto learn = [this, done = std::move(done)](const wire::MetadataResponse* response) {
    if (response != nullptr &&
        partition_.partition < std::ssize(response->topics.at(0).partitions)) {
      const auto& topic = response->topics.front();
      const auto& state = topic.partitions[partition_.partition];
      // A hint names no topic id, so its epoch may be that of a topic since deleted.
      if (std::exchange(hinted_, false) || topic.id != route_.topic ||
          state.leader_epoch >= route_.epoch)
        route_ = {topic.id, state.leader, state.leader_epoch};
    }
    done();
  };
  backoff_ = client_.loop().after(Duration(cluster_.random().between(5, 250)), [this, learn] {
    const wire::MetadataRequest request{.topics = {{{.name = partition_.topic}}},
                                        .allow_auto_topic_creation = false};
    client_.call(cluster_.random().pick(cluster_.ids()), request, learn);
  });
}

void PartitionClient::follow_hint(const std::optional<wire::CurrentLeader>& hint) {
  if (!hint || hint->leader_epoch <= route_.epoch) return;
  route_ = {route_.topic, hint->leader, hint->leader_epoch};
  hinted_ = true;
}

void PartitionClient::produce(BrokerId broker, const Write& write, Callback<const Produced*> done) {
  BatchBuilder builder(Codec::none, write.producer);
  const std::int64_t now = client_.loop().wall_time().time_since_epoch().count();
  for (const std::string& value : write.values)
    builder.add({.timestamp = now,
                 .key = write.key ? ByteView(*write.key) : key_of(value),
                 .value = value});
  if (write.values.empty()) builder.add({.timestamp = now, .key = write.key});
  const Bytes batch = builder.build();
  const wire::ProduceRequest request{
      .acks = write.acks,
      .timeout_ms = KafkaClient::request_timeout.count() * 3 / 4,
      .topics = {{partition_.topic, {{partition_.partition, batch}}}}};
  const auto check = [write](Ledger& ledger, const Produced& answer) {
    if (answer.error != KafkaError::none) {
      if (answer.base_offset == -1) return;
      violate(Invariant::stored_once_in_order, "error {} from {} came with offset {}",
              raw(answer.error), ledger.name(), answer.base_offset);
    }
    if (write.acks != wire::acks_all) return;
    Offset offset = answer.base_offset;
    for (const std::string& value : write.values) ledger.note_acknowledged(offset++, value);
  };
  ask(broker, request, check, std::move(done));
}

void PartitionClient::fetch(BrokerId broker, Offset offset, std::optional<LeaderEpoch> epoch,
                            Callback<const Fetched*> done) {
  const wire::FetchRequest::Partition wanted{
      .index = partition_.partition,
      .current_leader_epoch = epoch,
      .fetch_offset = offset,
      .max_bytes = cluster_.random().pick({1, 500, 100'000})};
  const Topic* stored = cluster_.stored().topic(partition_.topic);
  const TopicId topic = route_.topic.is_zero() && stored != nullptr ? stored->id : route_.topic;
  const wire::FetchRequest request{
      .max_wait_ms = 500, .min_bytes = 1, .topics = {{.partitions = {wanted}, .id = topic}}};
  const bool stale = epoch && epoch < cluster_.checker.epoch_seen_by(broker, partition_);
  const auto check = [=](Ledger& ledger, const Fetched& answer) {
    if (answer.error != KafkaError::none) return;
    if (stale)
      violate(Invariant::stale_messages_change_nothing,
              "broker {} served {} under the old epoch {}", broker, ledger.name(), *epoch);
    ByteView records = answer.records;
    while (const std::optional<BatchView> batch = take_batch(records)) ledger.note_consumed(*batch);
  };
  ask(broker, request, check, std::move(done));
}

void PartitionClient::delete_below(BrokerId broker, Offset offset, Callback<const Deleted*> done) {
  const wire::DeleteRecordsRequest request{
      .topics = {{partition_.topic, {{partition_.partition, offset}}}},
      .timeout_ms = KafkaClient::request_timeout.count() * 3 / 4};
  const auto check = [=](Ledger& ledger, const Deleted& answer) {
    if (answer.error != KafkaError::none) return;
    if (answer.low_watermark >= offset && answer.low_watermark <= ledger.end()) return;
    violate(Invariant::readers_see_only_committed,
            "broker {} was to delete {} below {}, and gave {} as its start with {} committed",
            broker, ledger.name(), offset, answer.low_watermark, ledger.end());
  };
  ask(broker, request, check, std::move(done));
}

void PartitionClient::latest_offset(BrokerId broker, std::optional<LeaderEpoch> epoch,
                                    Callback<const Listed*> done) {
  const wire::ListOffsetsRequest request{
      .topics = {{partition_.topic, {{partition_.partition, epoch, wire::latest_timestamp}}}}};
  const auto check = [=, this](Ledger& ledger, const Listed& answer) {
    if (answer.error != KafkaError::none || !epoch) return;
    auto& [heard_in, latest] = latest_offsets_[&ledger];
    if (*epoch < heard_in) return;
    if (answer.offset < latest || answer.offset > ledger.end()) {
      violate(Invariant::readers_see_only_committed,
              "broker {} gave {} as the latest offset of {}, after {} and with {} committed",
              broker, answer.offset, ledger.name(), latest, ledger.end());
    }
    heard_in = *epoch;
    latest = answer.offset;
  };
  ask(broker, request, check, std::move(done));
}

void PartitionClient::end_of_epoch(BrokerId broker, LeaderEpoch asked,
                                   std::optional<LeaderEpoch> epoch,
                                   Callback<const EpochEnded*> done) {
  const wire::OffsetForLeaderEpochRequest request{
      .replica_id = wire::consumer_replica_id,
      .topics = {{partition_.topic, {{partition_.partition, epoch, asked}}}}};
  ask(broker, request, [](Ledger&, const EpochEnded&) {}, std::move(done));
}

}  // namespace regent::sim
