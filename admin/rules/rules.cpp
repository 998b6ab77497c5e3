#include "admin/rules/rules.h"

#include "admin/rules/kafka_rules.h"

namespace regent {

std::unique_ptr<Rules> rules_of(const Snapshot& snapshot) {
  if (snapshot.is_kafka()) return std::make_unique<KafkaRules>(snapshot);
  return regent_rules(snapshot);
}

const std::vector<std::string>& failed_log_dirs_of(const Snapshot& snapshot, BrokerId broker) {
  static const std::vector<std::string> none;
  const auto found = snapshot.failed_log_dirs.find(broker);
  return found == snapshot.failed_log_dirs.end() ? none : found->second;
}

bool is_cordoned(const Snapshot& snapshot, BrokerId broker) {
  const BrokerRecord* record = snapshot.metadata.broker(broker);
  return record != nullptr && is_cordoned(*record, failed_log_dirs_of(snapshot, broker));
}

std::optional<std::string> closed_to_new_replicas(const Snapshot& snapshot, BrokerId broker) {
  if (is_cordoned(snapshot, broker)) return "is cordoned";
  if (!failed_log_dirs_of(snapshot, broker).empty()) return "has a failed log directory";
  return std::nullopt;
}

}  // namespace regent
