#pragma once

#include "cluster/base/result.h"
#include "cluster/wire/kafka_error.h"

namespace regent {

/// A Kafka error in words: "cannot ACTION: why". `action` is as in "describe topic 'orders'", and
/// printable already. `detail` is the broker's own message, where the response has one.
Error kafka_failure(wire::KafkaError error, std::string_view action,
                    const std::optional<std::string>& detail = std::nullopt);

/// Success for KafkaError::none, and otherwise kafka_failure().
Status kafka_status(wire::KafkaError error, std::string_view action,
                    const std::optional<std::string>& detail = std::nullopt);

/// Whether the same request may succeed shortly, perhaps at another broker after new metadata.
bool is_retriable(wire::KafkaError error);

}  // namespace regent
