// kafka-configs.sh.

#include "cli/configs/configs.h"
#include "cli/kafka_scripts/scripts.h"

namespace regent {
namespace {

struct ConfigsScript : ConfigsDialect {
  /// Kafka's script has no such guard, so the controller only warns.
  bool forces(const Arguments& /*args*/) const override { return true; }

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

StandIn kafka_configs() {
  return {.name = "kafka-configs.sh", .error_prefix = "", .run = [](Context& context) {
            return run_configs(context, ConfigsScript());
          }};
}

}  // namespace regent
