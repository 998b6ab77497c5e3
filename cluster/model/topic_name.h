#pragma once

#include "cluster/base/result.h"

namespace regent {

/// Kafka's rule, which also makes the name safe as part of a folder's. Fails as invalid_topic.
Status check_topic_name(std::string_view name);

}  // namespace regent
