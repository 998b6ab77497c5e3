#include "tests/sim/checks/store_mirror.h"

#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/controller/stored_keys.h"
#include "cluster/model/change.h"

namespace regent::sim {

namespace {

template <class T>
T stored_as(const StoreWrite& write) {
  return *json_as<T>(*parse_json(*write.value));
}

}  // namespace

void StoreMirror::apply(const StoreWrite& write, const PartitionVisitor& visit) {
  const std::string_view key = write.key;
  if (key.starts_with(stored::brokers_prefix)) {
    const auto id =
        static_cast<BrokerId>(*parse_integer(key.substr(stored::brokers_prefix.size())));
    regent::apply(metadata_,
                  write.value ? Change(stored_as<BrokerRecord>(write)) : BrokerRemoval{id});
  }
  if (!key.starts_with(stored::topics_prefix)) return;

  // "NAME", or "NAME/partitions/INDEX/state".
  const std::vector<std::string_view> path = split(key.substr(stored::topics_prefix.size()), '/');
  if (path.size() == 1) return apply_to_topic(std::string(path[0]), write, visit);
  if (!write.value) return;
  const TopicPartition name{std::string(path[0]),
                            static_cast<PartitionIndex>(*parse_integer(path[2]))};
  const auto state = stored_as<PartitionState>(write);
  if (metadata_.partition(name) == nullptr) {
    unborn_[name] = state;
    return;
  }
  visit(*metadata_.topic(name.topic), name.partition, state);
  regent::apply(metadata_, Change(PartitionUpdate{name, state}));
}

void StoreMirror::apply_to_topic(const std::string& name, const StoreWrite& write,
                                 const PartitionVisitor& visit) {
  const Topic* known = metadata_.topic(name);
  if (!write.value) {
    if (known != nullptr) regent::apply(metadata_, Change(TopicRemoval{name, known->id}));
    return;
  }
  const auto value = stored_as<stored::TopicValue>(write);
  TopicUpdate update{name, value.topic_id, value.overrides, value.partition_count};
  const auto first = static_cast<PartitionIndex>(known != nullptr ? known->partitions.size() : 0);
  for (PartitionIndex index = first; index < value.partition_count; ++index) {
    visit({name, value.topic_id}, index, update.added.emplace_back(unborn_.at({name, index})));
  }
  regent::apply(metadata_, Change(std::move(update)));
}

std::vector<HistoryEvent> events_in(const std::vector<StoreWrite>& writes) {
  std::vector<HistoryEvent> events;
  for (const StoreWrite& write : writes) {
    if (!write.key.starts_with(stored::history_prefix) || !write.value) continue;
    const auto page = *json_as<std::vector<HistoryEvent>>(parse_json(*write.value)->at("events"));
    events.insert(events.end(), page.begin(), page.end());
  }
  return events;
}

}  // namespace regent::sim
