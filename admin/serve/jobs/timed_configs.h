#pragma once

#include "admin/serve/jobs/job_context.h"

namespace regent {

/// Configs that go back to what they were. Each timer is stored before its value is sent to Kafka,
/// and removed only after the value has been taken back. For one thread at a time.
class TimedConfigs {
 public:
  explicit TimedConfigs(const JobContext& context) : context_(context) {}

  /// Whether the request starts, extends or ends a timer.
  static bool is_about_timers(const AlterConfigs& request, const StoredWork& work);

  Result<Done> alter(const AlterConfigs& request, const Principal& user);
  /// Takes back what is due, and forgets what someone else has changed. Safe to repeat after an
  /// error or a crash.
  Status step();

 private:
  using Setting = std::tuple<ConfigScope, std::string, std::string>;

  Result<std::vector<TimedConfig>> with_timers(const AlterConfigs& request, const Principal& user);
  Status check(const TimedConfig& config);
  Status end(const TimedConfig& config, Reason reason, std::string_view how);

  const JobContext& context_;
  Instant next_look_;
  /// Since when each setting has not shown its timed value. A broker may only be lagging.
  std::map<Setting, Instant> differs_since_;
  std::map<Setting, std::string> refusals_;  ///< Those that the history has been told of.
};

}  // namespace regent
