#include "admin/rules/draining.h"

#include "admin/rules/kafka_releases.h"
#include "admin/rules/rules.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr std::string_view drain_mark_prefix = "regent.drained.broker.";

}  // namespace

bool drains_by_reordering(const Snapshot& snapshot) { return snapshot.is_kafka(); }

BrokerList drained_brokers(const Metadata& metadata) {
  BrokerList drained;
  for (const auto& [id, broker] : metadata.brokers) {
    if (broker.drained) drained.push_back(id);
  }
  return drained;
}

BrokerList cordons_against_reordering(const Snapshot& snapshot, const BrokerList& replicas) {
  if (!snapshot.is_kafka() || !refuses_lists_with_cordoned_broker(snapshot)) return {};
  BrokerList cordoned = replicas;
  std::erase_if(cordoned, [&](BrokerId id) { return !is_cordoned(snapshot, id); });
  return cordoned;
}

std::string drain_mark_key(BrokerId broker) {
  return fmt::format("{}{}", drain_mark_prefix, broker);
}

std::optional<BrokerId> broker_marked_by(std::string_view key) {
  if (!key.starts_with(drain_mark_prefix)) return std::nullopt;
  const auto id = static_cast<BrokerId>(
      parse_integer(key.substr(drain_mark_prefix.size())).value_or(std::int64_t{-1}));
  return raw(id) >= 0 && key == drain_mark_key(id) ? std::optional(id) : std::nullopt;
}

}  // namespace regent
