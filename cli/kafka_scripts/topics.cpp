// kafka-topics.sh. Runbooks look for its messages, so they are Kafka's word for word.

#include "cli/topics/topics.h"
#include "cli/kafka_scripts/scripts.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr RepeatedFlag delete_topic_config{"--delete-config", "KEY", "Has no effect, as in Kafka"};

struct TopicsScript : TopicsDialect {
  Status check_flags(const Arguments& args) const override {
    if (!args.has(topic_flags::alter) || !args.has(delete_topic_config)) return {};
    return configs_are_altered_elsewhere();
  }

  /// Kafka's script takes the dot in "app.logs" for any letter.
  bool prefers_exact_names() const override { return false; }

  Error no_topic_matches(Context& /*context*/, const std::string& pattern) const override {
    return fail(ErrorCode::unknown_topic, "Topic 'Optional[{}]' does not exist as expected",
                printable(pattern));
  }

  Status check_growth(const Topic& topic, std::int32_t total) const override {
    const std::int64_t count = std::ssize(topic.partitions);
    if (total > count) return {};
    return total == count
               ? fail(ErrorCode::invalid_partitions, "Topic already has {} partition(s).", count)
               : fail(ErrorCode::invalid_partitions,
                      "The topic {} currently has {} partition(s); {} would not be an increase.",
                      topic.name, count, total);
  }
};

}  // namespace

StandIn kafka_topics() {
  return {.name = "kafka-topics.sh",
          .errors_to_stdout = true,
          .error_prefix = "Error while executing topic command : ",
          .flags = {delete_topic_config},
          .run = [](Context& context) { return run_topics(context, TopicsScript()); }};
}

}  // namespace regent
