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

/// One answer for each name, in any order. The cluster's name is empty. Not for brokers.
Result<std::vector<wire::DescribeConfigsResponse::Resource>> describe_resources(
    KafkaClient& client, ConfigScope scope, const std::vector<std::string>& names,
    const ConfigKeys& keys);

/// A broker's own configs can only be had from that broker.
std::map<BrokerId, Result<std::vector<KafkaConfig>>> describe_brokers(KafkaClient& client,
                                                                      const BrokerList& brokers,
                                                                      const ConfigKeys& keys);

/// The new values of some keys; none removes the override.
using ConfigEdits = std::map<std::string, std::optional<std::string>>;

/// A value must fit in a string of the protocol, or it would arrive cut short.
Status check_value_sizes(const ConfigEdits& edits);

/// Edits topics, or with an empty name the cluster, and waits until the brokers show it. A topic
/// that has gone is passed over if `may_be_gone`.
Status edit_resources(KafkaClient& client, ConfigScope scope,
                      const std::map<std::string, ConfigEdits>& edits, bool may_be_gone);
/// All at once. One that does not answer is broker_down.
std::map<BrokerId, Status> edit_brokers(KafkaClient& client,
                                        const std::map<BrokerId, ConfigEdits>& edits);

/// A broker lists the cluster from memory, but waits for ZooKeeper to give a topic's configs.
bool reaches_zookeeper(KafkaClient& client, BrokerId broker, const std::string& topic);

}  // namespace regent
