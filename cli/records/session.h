#pragma once

// What the commands that speak the Kafka protocol share.

#include "admin/records/retrying_client.h"
#include "cli/framework/context.h"

namespace regent {

/// Connects. --timeout is how long to wait for leaders and coordinators that are changing.
Result<RetryingClient> kafka_of(Context& context);

/// Says on stderr what an answer lacks. Gives `problem` if it lacks anything.
ExitCode report_gaps(Context& context, const std::vector<Error>& gaps);

/// A failure as Kafka's tools name it, "org.apache.kafka.common.errors.XException: ...", where
/// scripts are known to look for that. Otherwise its own message.
std::string as_java_exception(const Error& error);

/// The number, or `unknown` if there is none.
template <class Number>
std::string number_or(const std::optional<Number>& number, std::string_view unknown = "-") {
  return number ? fmt::format("{}", *number) : std::string(unknown);
}

}  // namespace regent
