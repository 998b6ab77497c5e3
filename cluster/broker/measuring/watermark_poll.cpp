#include "cluster/broker/measuring/watermark_poll.h"

#include "cluster/broker/peer_query.h"

namespace regent {
namespace {

/// Room for a TLS handshake and a login between data centres. A scrape waits no longer than this
/// for a broker that is frozen and not yet known to be.
constexpr Duration watermark_poll_deadline = 500ms;

}  // namespace

void KnownWatermarks::add(const Metadata& metadata, BrokerId leader, const peer::Watermarks& told) {
  for (const auto& [partition, offset] : told.partitions) {
    const PartitionState* state = metadata.partition(partition);
    if (state == nullptr || state->leader != leader) continue;
    auto& offsets = topics_[partition.topic];
    if (std::ssize(offsets) <= partition.index) offsets.resize(partition.index + 1);
    offsets[partition.index] = offset;
  }
}

std::optional<Offset> KnownWatermarks::of(const PartitionKey& partition) const {
  const auto topic = topics_.find(partition.topic);
  if (topic == topics_.end() || partition.index < 0 || partition.index >= std::ssize(topic->second))
    return std::nullopt;
  return topic->second[partition.index];
}

peer::Watermarks own_watermarks(const PartitionTable& table) {
  peer::Watermarks own;
  for (const auto& [key, partition] : table.partitions) {
    if (!partition.is_leader() || !partition.watermark_is_settled()) continue;
    own.partitions.push_back({key, partition.log().high_watermark()});
  }
  return own;
}

WatermarkPoll::WatermarkPoll(BrokerContext& context, const PartitionTable& table,
                             Callback<KnownWatermarks> done)
    : context_(context),
      done_(std::move(done)),
      check_(context.loop,
             [this] {
               if (asking_.empty()) finish();
             }),
      deadline_(context.loop.after(watermark_poll_deadline, [this] { finish(); })) {
  known_.add(context.metadata, context.self(), own_watermarks(table));
  for (const auto& [id, broker] : context.metadata.brokers) {
    if (id != context.self() && broker.is_up()) ask(broker);
  }
  check_.schedule();
}

void WatermarkPoll::ask(const BrokerRecord& broker) {
  const BrokerId id = broker.id;
  asking_[id] = peer::query<peer::Watermarks>(
      context_.network, broker.endpoint, peer::WatermarkQuery{context_.metadata.cluster.id},
      [this, id](const std::optional<peer::Watermarks>& told) { on_answer(id, told); });
}

void WatermarkPoll::on_answer(BrokerId broker, const std::optional<peer::Watermarks>& told) {
  if (told) known_.add(context_.metadata, broker, *told);
  asking_.erase(broker);
  check_.schedule();
}

void WatermarkPoll::finish() { std::exchange(done_, {})(std::move(known_)); }

}  // namespace regent
