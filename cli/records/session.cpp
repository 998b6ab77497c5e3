#include "cli/records/session.h"

namespace regent {

Result<RetryingClient> kafka_of(Context& context) {
  REGENT_ASSIGN(backend, context.backend());
  REGENT_ASSIGN(client, backend->kafka_client());
  RetryingClient kafka{*client};
  kafka.retry_time = context.timeout().value_or(kafka.retry_time);
  return kafka;
}

ExitCode report_gaps(Context& context, const std::vector<Error>& gaps) {
  for (const Error& gap : gaps) context.warn("the answer is incomplete: " + gap.message);
  return gaps.empty() ? ExitCode::ok : ExitCode::problem;
}

std::string as_java_exception(const Error& error) {
  const std::string package = "org.apache.kafka.common.errors.";
  switch (error.code) {
    case ErrorCode::unknown_topic:
    case ErrorCode::unknown_partition:
      return package +
             "UnknownTopicOrPartitionException: This server does not host this topic-partition.";
    case ErrorCode::unknown_group:
      return package + "GroupIdNotFoundException: The group id does not exist.";
    case ErrorCode::offset_out_of_range:
      return package +
             "OffsetOutOfRangeException: The requested offset is not within the range of offsets "
             "maintained by the server.";
    default:
      return error.message;
  }
}

}  // namespace regent
