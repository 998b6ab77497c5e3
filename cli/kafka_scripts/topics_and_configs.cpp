// kafka-topics.sh and kafka-configs.sh. Runbooks look for their messages, so those are Kafka's.

#include "cli/configs/configs.h"
#include "cli/kafka_scripts/scripts.h"
#include "cli/topics/topics.h"

namespace regent {
namespace {

struct TopicsScript : TopicsDialect {
  Status check_flags(const Arguments& args) const override {
    if (!args.has(topic_flags::alter) || !args.has(script_flags::delete_config)) return {};
    return configs_are_altered_elsewhere();
  }

  /// Kafka's script takes the dot in "app.logs" for any letter.
  bool prefers_exact_names() const override { return false; }

  Error no_topic_matches(Context&, const std::string& pattern) const override {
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

struct ConfigsScript : ConfigsDialect {
  /// Kafka's script has no such guard, so the controller only warns.
  bool forces(const Arguments&) const override { return true; }

  /// Kafka has no default under these names: it falls back to another key, or to no limit.
  bool shows(const ConfigSynonym& synonym) const override {
    return synonym.source != ConfigSource::built_in ||
           !(synonym.key == "log.retention.ms" || synonym.key == "log.roll.ms" ||
             synonym.key == "log.flush.interval.ms" || synonym.key.ends_with(".throttled.rate"));
  }

  /// Kafka prints the heading before it asks.
  void print_missing(Context& context, std::string_view heading) const override {
    context.write(heading);
  }
};

}  // namespace

Result<ExitCode> run_kafka_topics(Context& context) { return run_topics(context, TopicsScript()); }

Result<ExitCode> run_kafka_configs(Context& context) {
  if (names_client_entity(context.args())) return run_kafka_client_configs(context);
  return run_configs(context, ConfigsScript());
}

}  // namespace regent
