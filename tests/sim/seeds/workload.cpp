#include "tests/sim/seeds/workload.h"

namespace regent::sim {

namespace {

// Beyond this the producer skips its turn, so that an outage leaves little to catch up on.
constexpr std::size_t longest_backlog = 8;

}  // namespace

Workload::Workload(Cluster& cluster, const RunPlan& plan, const TopicPartition& partition)
    : cluster_(cluster),
      write_gap_(plan.write_gap),
      producer_(cluster, host, partition),
      consumer_(cluster, host, partition),
      careless_(cluster, host, partition) {
  write_and_rest();
}

void Workload::finish() {
  next_write_.reset();
  producer_.send(fresh_values());
}

bool Workload::is_idle() const {
  const bool exists = cluster_.stored().partition(careless_.partition()) != nullptr;
  return careless_in_flight_ == 0 && (producer_.unfinished() == 0 || !exists);
}

void Workload::write_and_rest() {
  Random& random = cluster_.random();
  if (cluster_.cleaning.deletes && random.percent(3)) delete_records();
  if (random.percent(25)) {
    write_carelessly();
  } else if (producer_.unfinished() < longest_backlog) {
    producer_.send(fresh_values());
  }
  // Bursts keep several batches in flight.
  const Duration gap(random.between<std::int64_t>(0, random.percent(30) ? 2 : write_gap_.count()));
  next_write_ = careless_.kafka().loop().after(gap, [this] { write_and_rest(); });
}

void Workload::write_carelessly() {
  Random& random = cluster_.random();
  const std::optional<BrokerId> leader = careless_.route().leader;
  if (!leader || random.percent(20)) careless_.refresh_route([] {});
  const BrokerId broker = leader && random.percent(80) ? *leader : random.pick(cluster_.ids());
  const Write write{.values = fresh_values(),
                    .acks = random.pick<std::int16_t>({1, wire::acks_all})};
  ++careless_in_flight_;
  careless_.produce(broker, write, [this, write](const PartitionClient::Produced* answer) {
    --careless_in_flight_;
    if (answer == nullptr || answer->error != wire::KafkaError::not_enough_replicas) return;
    for (const std::string& value : write.values) cluster_.checker.note_refused(value);
  });
}

void Workload::delete_records() {
  const std::optional<BrokerId> leader = careless_.route().leader;
  if (!leader) return;
  const Offset below = cluster_.random().between<Offset>(-1, consumer_.position());
  ++careless_in_flight_;
  careless_.delete_below(*leader,
                         cluster_.random().percent(20) ? wire::up_to_high_watermark : below,
                         [this](const PartitionClient::Deleted*) { --careless_in_flight_; });
}

std::vector<std::string> Workload::fresh_values() {
  std::vector<std::string> values(cluster_.random().between(1, 3));
  for (std::string& value : values)
    value = fmt::format("{}#{}", to_string(careless_.partition()), ++values_made_);
  return values;
}

}  // namespace regent::sim
