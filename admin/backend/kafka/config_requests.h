#pragma once

// Reading and writing the configs of several topics or brokers at once.

#include "admin/backend/kafka/session.h"
#include "cluster/wire/describe_configs.h"

namespace regent {

using KafkaConfig = wire::DescribeConfigsResponse::Config;
using ConfigKeys = std::optional<std::vector<std::string>>;  ///< None means all.

ConfigSource source_of(std::int8_t kafka_source);
/// "topic 'orders'", "broker 1" or "the cluster"
std::string owner_in_words(ConfigScope scope, const std::string& name);

/// Describes topics, or the cluster (empty name), in any order. Not for brokers.
Result<std::vector<wire::DescribeConfigsResponse::Resource>> describe_resources(
    KafkaClient& client, ConfigScope scope, const std::vector<std::string>& names,
    const ConfigKeys& keys);

/// A broker's own configs can only be had from that broker.
std::map<BrokerId, Result<std::vector<KafkaConfig>>> describe_brokers(KafkaClient& client,
                                                                      const BrokerList& brokers,
                                                                      const ConfigKeys& keys);

/// The new value of each key; nullopt removes the override.
using ConfigEdits = std::map<std::string, std::optional<std::string>>;

/// A value must fit in a string of the protocol, or it would arrive cut short.
Status check_value_sizes(const ConfigEdits& edits);

/// Edits topic configs, or the cluster's (empty name), and waits until the brokers show the change.
/// With `may_be_gone`, a deleted topic is skipped.
Status edit_resources(KafkaClient& client, ConfigScope scope,
                      const std::map<std::string, ConfigEdits>& edits, bool may_be_gone);
/// Edits the brokers in parallel. A broker that does not answer fails as broker_down.
std::map<BrokerId, Status> edit_brokers(KafkaClient& client,
                                        const std::map<BrokerId, ConfigEdits>& edits);

/// Probes the broker's ZooKeeper link by asking for a topic's configs, which it does not cache.
bool reaches_zookeeper(KafkaClient& client, BrokerId broker, const std::string& topic);

}  // namespace regent
