#pragma once

#include "admin/desired/desired_state.h"

namespace regent {

/// The file for the access that a KafkaUser cannot describe. kubectl passes over its extension.
inline constexpr std::string_view other_access_file = "other-access.regent";

/// The state as Strimzi's KafkaTopics and KafkaUsers, and the rest as a KafkaAccess: each file's
/// text by its relative path. What `described` speaks for is left out.
std::map<std::string, std::string> desired_texts(const DesiredState& state,
                                                 const DesiredState& described,
                                                 const std::string& strimzi_cluster);

/// Whether Kubernetes takes the text as an object's name, and it fits in a file's.
bool is_object_name(std::string_view name);

}  // namespace regent
