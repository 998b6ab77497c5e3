#pragma once

// The readers of each kind of document, and what they share. Not for use outside this folder.

#include "admin/desired_files/desired_files.h"
#include "admin/desired_files/yaml_field.h"

namespace regent {

inline constexpr std::string_view access_api_version = "regent/v1";
inline constexpr std::string_view access_kind = "KafkaAccess";

/// Strimzi's names for the quotas, and Kafka's. The last is only for an address in a KafkaAccess.
inline constexpr std::pair<std::string_view, std::string_view> quota_field_keys[] = {
    {"producerByteRate", producer_rate_key},
    {"consumerByteRate", consumer_rate_key},
    {"requestPercentage", request_percentage_key},
    {"controllerMutationRate", mutation_rate_key},
    {"connectionCreationRate", connection_rate_key}};

/// In the order of ResourceKind.
inline const YamlField::Words resource_kind_words{"topic",           "group",           "cluster",
                                                  "transactionalId", "delegationToken", "user"};

// topic_documents.cpp

void read_kafka_topic(const YamlField& document, DesiredFiles& files);
void read_topicctl_topic(const YamlField& document, DesiredFiles& files);

// access_documents.cpp

void read_kafka_user(const YamlField& document, DesiredFiles& files);
void read_kafka_access(const YamlField& document, DesiredFiles& files);
void read_topicctl_acls(const YamlField& document, DesiredFiles& files);

// documents.cpp

struct ObjectMeta {
  YamlField name;
  bool is_paused = false;  ///< An annotation tells Strimzi's operators to leave it alone.
};

/// Checks what every Kubernetes object has beside its spec.
ObjectMeta read_object_meta(const YamlField& document, DesiredFiles& files);
/// Checks what every file of topicctl has beside its spec, and gives the field with its name.
YamlField read_topicctl_meta(const YamlField& document, DesiredFiles& files);

}  // namespace regent
