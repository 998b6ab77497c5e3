#pragma once

#include "cluster/base/result.h"
#include "cluster/model/metadata.h"

namespace regent {

/// Kafka's rule, which also makes the name safe as part of a folder's. Fails as invalid_topic.
Status check_topic_name(std::string_view name);

/// Sorted.
std::vector<std::string> topic_names_in(const Metadata& metadata);

inline constexpr std::string_view offsets_topic = "__consumer_offsets";

/// The topics that Kafka's brokers keep for themselves.
inline bool is_internal_topic(std::string_view name) {
  return name == offsets_topic || name == "__transaction_state" || name == "__share_group_state";
}

}  // namespace regent
