#include "admin/serve/jobs/timed_configs.h"

#include <algorithm>

#include "admin/backend/kafka/config_requests.h"
#include "admin/backend/polling.h"
#include "admin/rules/config_values.h"
#include "admin/serve/jobs/job_view.h"
#include "admin/snapshot/capabilities.h"
#include "cluster/base/text.h"
#include "cluster/config/config_keys.h"
#include "cluster/controller/job_limits.h"
#include "cluster/controller/lookup.h"

namespace regent {
namespace {

/// How often a setting that is not due is read, to notice that someone else has changed it.
constexpr Duration timed_config_interval = 5s;

bool changes_timed_key(const AlterConfigs& request, const TimedConfig& config) {
  const bool has_owner = request.scope == ConfigScope::broker
                             ? parse_integer(request.name) == parse_integer(config.name)
                             : request.scope == ConfigScope::cluster || request.name == config.name;
  return config.scope == request.scope && has_owner &&
         (request.set.contains(config.key) || std::ranges::count(request.remove, config.key) > 0);
}

/// A snapshot that shows the owner's configs, or the reason that there is none.
Result<Snapshot> look_at_configs(const JobContext& context, ConfigScope scope,
                                 const std::string& name) {
  // No topic is named ".", so only the brokers' and the cluster's configs are read.
  REGENT_ASSIGN(snapshot, context.look({.topic = scope == ConfigScope::topic ? name : "."}));
  REGENT_TRY(require_known(
      snapshot, scope == ConfigScope::topic ? Withheld::topic_configs : Withheld::broker_configs));
  const auto is_named = [&](BrokerId id) { return raw(id) == parse_integer(name); };
  if (scope == ConfigScope::broker &&
      std::ranges::none_of(without(snapshot.metadata.live_brokers(), snapshot.unreachable),
                           is_named)) {
    return fail(ErrorCode::broker_down,
                "broker {} does not answer; on Apache Kafka only a broker itself has its configs",
                printable(name));
  }
  return std::move(snapshot);
}

HistoryEvent timed_config_event(const TimedConfig& config, Reason reason, std::string detail) {
  HistoryEvent event{.kind = EventKind::config, .reason = reason, .detail = std::move(detail)};
  if (config.scope == ConfigScope::topic) event.topic = config.name;
  if (const auto id = parse_integer(config.name); id && config.scope == ConfigScope::broker) {
    event.broker = static_cast<BrokerId>(*id);
  }
  return event;
}

bool times_unclean_on(const TimedConfig& config) {
  return config.key == unclean_election_key && lower_case(config.value) == "true";
}

/// `timers`, but none that extends one of `before` ends later than that one.
std::vector<TimedConfig> without_extensions(std::vector<TimedConfig> timers,
                                            const std::vector<TimedConfig>& before) {
  for (TimedConfig& config : timers) {
    const AlterConfigs this_key{config.scope, config.name, {}, {config.key}};
    for (const TimedConfig& old : before) {
      if (!config.earlier || !changes_timed_key(this_key, old)) continue;
      config.expiry.at = std::min(config.expiry.at, old.expiry.at);
    }
  }
  return timers;
}

AlterConfigs request_to_restore(const TimedConfig& config) {
  AlterConfigs request{config.scope, config.name};
  if (config.expiry.restore) {
    request.set[config.key] = *config.expiry.restore;
  } else {
    request.remove = {config.key};
  }
  return request;
}

}  // namespace

bool TimedConfigs::is_about_timers(const AlterConfigs& request, const StoredWork& work) {
  return request.expires_after_ms ||
         std::ranges::any_of(work.timed_configs, [&](const TimedConfig& config) {
           return changes_timed_key(request, config);
         });
}

/// The stored timers, with new ones for the keys that the request sets.
Result<std::vector<TimedConfig>> TimedConfigs::with_timers(const AlterConfigs& request,
                                                           const Principal& user) {
  REGENT_TRY(check_config_lifetime(*request.expires_after_ms));
  const bool for_topic = request.scope == ConfigScope::topic;
  REGENT_ASSIGN(snapshot, look_at_configs(context_, request.scope, request.name));
  TimedConfig owner{.scope = request.scope, .requested_by = user.name};
  if (request.scope != ConfigScope::cluster) owner.name = request.name;
  if (for_topic) {
    REGENT_ASSIGN(topic, find_topic(snapshot.metadata, request.name));
    owner.topic_id = topic->id;
  }
  const Overrides& overrides = *overrides_of(snapshot.metadata, owner);
  std::vector<TimedConfig> timers = context_.store.read()->timed_configs;
  for (const auto& [key, value] : request.set) {
    if (!for_topic && find_broker_key(key) == nullptr) {
      return fail(ErrorCode::unsupported,
                  "{} cannot be timed: its value may be secret, so it is not read or stored",
                  printable(key));
    }
    TimedConfig config = owner;
    config.key = key;
    config.value = value;
    const std::optional<std::string> present = override_in(overrides, key);
    config.expiry = {context_.now() + *request.expires_after_ms, present};
    const AlterConfigs this_key{request.scope, request.name, {}, {key}};
    const auto old = std::ranges::find_if(
        timers, [&](const TimedConfig& each) { return changes_timed_key(this_key, each); });
    if (old != timers.end()) {
      // Extending a timed value must not make that value the one to go back to.
      if (old->topic_id == config.topic_id && is_timed_value(*old, present)) {
        config.expiry.restore = old->expiry.restore;
        config.earlier = present;
      }
      timers.erase(old);
    }
    // A "true" that was there may be another server's timed one, or a lagging broker's old one.
    if (times_unclean_on(config) && lower_case(config.expiry.restore.value_or("")) == "true") {
      config.expiry.restore = "false";
    }
    timers.push_back(std::move(config));
  }
  return timers;
}

Result<Done> TimedConfigs::alter(const AlterConfigs& request, const Principal& user) {
  AlterConfigs untimed = request;
  untimed.expires_after_ms.reset();
  const std::vector<TimedConfig> before = context_.store.read()->timed_configs;
  std::vector<TimedConfig> timers = before;
  if (request.expires_after_ms) {
    REGENT_ASSIGN(extended, with_timers(request, user));
    timers = std::move(extended);
  }
  if (request.dry_run) return context_.kafka.ask(untimed);
  // A request that fails must not lengthen a timer, so an extension is stored afterwards.
  REGENT_TRY(context_.store.save(without_extensions(timers, before)));
  Result<Done> done = context_.kafka.ask(untimed);
  if (!done) {
    // If the value may have been set, its timer must stay. One that stays needlessly does no harm.
    if (!is_transient(done.error().code)) (void)context_.store.save(before);
    return done;
  }
  for (TimedConfig& config : timers) {
    if (!changes_timed_key(request, config)) continue;
    differs_since_.erase({config.scope, config.name, config.key});
    config.earlier.reset();
    if (!request.expires_after_ms || !request.set.contains(config.key)) continue;
    HistoryEvent event = timed_config_event(
        config, Reason::config_change,
        fmt::format("{}={} until {}", config.key, config.value, to_string(config.expiry.at)));
    event.requested_by = user.name;
    context_.record(std::move(event));
  }
  std::erase_if(timers, [&](const TimedConfig& config) {
    return changes_timed_key(request, config) &&
           !(request.expires_after_ms && request.set.contains(config.key));
  });
  if (const Status saved = context_.store.save(timers); !saved) {
    done->warnings.push_back(saved.error().message + "; so an earlier timer may still end this");
  }
  return done;
}

Status TimedConfigs::end(const TimedConfig& config, Reason reason, std::string_view how) {
  std::vector<TimedConfig> timers = context_.store.read()->timed_configs;
  std::erase(timers, config);
  REGENT_TRY(context_.store.save(std::move(timers)));
  differs_since_.erase({config.scope, config.name, config.key});
  refusals_.erase({config.scope, config.name, config.key});
  context_.record(timed_config_event(
      config, reason, fmt::format("the timed {}={} {}", config.key, config.value, how)));
  return {};
}

Status TimedConfigs::check(const TimedConfig& config) {
  REGENT_ASSIGN(snapshot, look_at_configs(context_, config.scope, config.name));
  const Setting setting{config.scope, config.name, config.key};
  const Overrides* overrides = overrides_of(snapshot.metadata, config);
  const auto present = overrides != nullptr ? override_in(*overrides, config.key) : std::nullopt;
  const std::optional<std::string>& restore = config.expiry.restore;
  const Duration overdue = context_.now() - config.expiry.at;
  if (is_timed_value(config, present)) {
    differs_since_.erase(setting);
    if (overdue < 0ms) return {};
    // A value that was there before may be another server's timed one, which that is taking back.
    if (!restore || !is_same_config_value(*present, *restore)) {
      REGENT_TRY(context_.kafka.ask(request_to_restore(config)));
    }
    return end(config, Reason::config_expiry,
               fmt::format("ended{}: {}",
                           overdue > metadata_lag_allowed ? fmt::format(" late (it was due at {})",
                                                                        to_string(config.expiry.at))
                                                          : "",
                           restore ? "it is " + *restore + " again" : "it is removed"));
  }
  const Instant now = context_.kafka.clock().now();
  if (now - differs_since_.try_emplace(setting, now).first->second < metadata_lag_allowed)
    return {};
  if (overrides == nullptr) return end(config, Reason::config_change, "went with its topic");
  // The broker that answered may not have heard of the change, and this must never be left on.
  if (times_unclean_on(config) && present == restore) {
    REGENT_TRY(context_.kafka.ask(request_to_restore(config)));
  }
  return end(config, Reason::config_change, "is no longer set, so its timer is dropped");
}

Status TimedConfigs::step() {
  const Instant now = context_.kafka.clock().now();
  const bool looks_at_all = now >= next_look_;
  if (looks_at_all) next_look_ = now + timed_config_interval;
  Status outcome;
  const auto work = context_.store.read();
  for (const TimedConfig& config : work->timed_configs) {
    const bool is_due = context_.now() >= config.expiry.at;
    const Setting setting{config.scope, config.name, config.key};
    if (!looks_at_all && (!is_due || refusals_.contains(setting))) continue;
    const Status checked = check(config);
    if (checked) continue;
    const Error& error = checked.error();
    // Only readings in a row prove that a setting has changed.
    differs_since_.erase(setting);
    if (is_transient(error.code)) {
      differs_since_.clear();
      return error;
    }
    outcome = fail(error.code, "{} on {}: {}", printable(config.key),
                   owner_in_words(config.scope, config.name), error.message);
    if (!is_due || std::exchange(refusals_[setting], error.message) == error.message) continue;
    context_.record(
        timed_config_event(config, Reason::config_expiry,
                           fmt::format("the timed {}={} is due, but cannot be ended yet: {}",
                                       config.key, config.value, error.message)));
  }
  return outcome;
}

}  // namespace regent
