// Settings that differ between brokers.

#include <algorithm>

#include "admin/diagnose/examination.h"
#include "admin/rules/stakes.h"
#include "cluster/base/text.h"
#include "cluster/config/config_layers.h"

namespace regent {
namespace {

using BrokersByValue = std::map<std::string, BrokerList>;

/// Keys that identify one broker, or are set on it for maintenance.
bool is_meant_to_differ(std::string_view name) {
  return name.ends_with(".id") || name.ends_with("port") || name.ends_with(".throttled.rate") ||
         name == cordon_key || name == log_dir_throttle_key;
}

bool is_authorizer_key(std::string_view name) {
  return name == "authorizer.class.name" || name == "allow.everyone.if.no.acl.found";
}

/// Every key that some broker sets, and that all should agree on, by name.
std::map<std::string, ConfigKey> keys_to_compare(const Metadata& metadata) {
  std::map<std::string, ConfigKey> keys;
  for (const auto& [id, broker] : metadata.brokers) {
    for (const ConfigMap* values : {&broker.file_configs, &broker.overrides.values}) {
      for (const auto& entry : *values) {
        const ConfigKey* known = find_broker_key(entry.first);
        if (is_meant_to_differ(entry.first)) continue;
        if (known == nullptr) {
          keys.try_emplace(entry.first, ConfigKey{.name = entry.first});
        } else if (known->dynamic || known->rule.kind == ValueKind::integer ||
                   is_authorizer_key(known->name)) {
          keys.try_emplace(known->name, *known);
        }
      }
    }
  }
  return keys;
}

BrokersByValue values_of(const Examination& exam, const ConfigKey& key) {
  BrokersByValue values;
  for (const auto& [id, record] : exam.metadata.brokers) {
    if (record.file_configs.empty()) continue;
    if (!exam.behaviour.remembers_down_brokers && !exam.answers(id)) continue;
    std::string shown = "unset";
    ConfigLayers::of(exam.metadata, nullptr, &record)
        .each_value(key, [&](ConfigSource, const std::string& name, const std::string& value) {
          shown = in_unit_of(key, name, value);
          return false;
        });
    values[shown].push_back(id);
  }
  return values;
}

/// Offers to use the most conservative value everywhere, if that is known to delete nothing.
void offer_to_keep_most(const Examination& exam, const std::string& key,
                        const BrokersByValue& values, bool only_in_files, Finding& finding) {
  const BrokerId keeper = cleanup_decider(exam.metadata, *find_broker_key(key))->id;
  const auto kept =
      std::ranges::find_if(values, [&](const auto& it) { return contains(it.second, keeper); });
  if (kept == values.end()) return;
  const std::string setting = fmt::format("{}={}", key, kept->first);
  WayOut& by_hand = finding.options.front();
  by_hand.cost = "can delete records, unless the files take the values that keep the most";
  by_hand.lossless = false;
  by_hand.records_lost.reset();
  finding.evidence.push_back(
      fmt::format("{} keeps the most{}.", setting,
                  exam.behaviour.brokers_agree_on_cleanup ? ", so it holds for every broker" : ""));
  const AlterConfigs change{
      .scope = ConfigScope::cluster, .set = {{key, kept->first}}, .dry_run = true};
  if (!only_in_files || !stakes_of(exam.snapshot, change).empty() || !exam.rules->foresee(change))
    return;
  finding.options.push_back({.description = "Override the files with " + setting,
                             .cost = "loses nothing, but may take more disk",
                             .command = exam.commands.regent("configs --alter --broker-defaults " +
                                                             flag("--add-config", setting))});
}

/// Whether changing the key could delete records or weaken their durability.
bool bears_on_records(const std::string& key) {
  return key == min_isr_key || may_have_stakes(AlterConfigs{.remove = {key}});
}

void add_difference(const Examination& exam, const std::string& key, const BrokersByValue& values,
                    Finding& finding) {
  const auto usual =
      std::ranges::max_element(values, {}, [](const auto& it) { return it.second.size(); });
  std::vector<std::string> parts;
  BrokerList overridden;
  for (const auto& [value, brokers] : values) {
    parts.push_back(fmt::format("{} on {}", value, name_brokers(brokers)));
    if (value != usual->first) finding.brokers = united(finding.brokers, brokers);
    for (const BrokerId id : brokers) {
      if (exam.broker(id).overrides.values.contains(key)) overridden.push_back(id);
    }
  }
  finding.evidence.push_back(fmt::format(
      "{} is {}{}.", key, join(parts, "; "),
      overridden.empty() ? "" : fmt::format(" (set at run time on {})", name_brokers(overridden))));
  if (is_cleanup_key(key)) offer_to_keep_most(exam, key, values, overridden.empty(), finding);
  if (bears_on_records(key) || !exam.rules->is_dynamic(key)) return;
  std::vector<std::string> removals;
  for (const BrokerId id : overridden) {
    removals.push_back(exam.commands.regent(
        fmt::format("configs --alter {} {}", flag("--broker", id), flag("--delete-config", key))));
  }
  if (!removals.empty()) {
    finding.options.push_back({.description = fmt::format("Remove the run-time value of {}", key),
                               .cost = "loses nothing, and needs no restart",
                               .command = join(removals, " && ")});
    return;
  }
  const AlterConfigs change{
      .scope = ConfigScope::cluster, .set = {{key, usual->first}}, .dry_run = true};
  if (!exam.rules->foresee(change)) return;
  const std::string setting = fmt::format("{}={}", key, usual->first);
  finding.options.push_back(
      {.description = fmt::format("Override the files with the commonest value, {}", setting),
       .cost = "loses nothing, and needs no restart",
       .command = exam.commands.regent("configs --alter --broker-defaults " +
                                       flag("--add-config", setting))});
}

}  // namespace

void check_config_drift(Examination& exam) {
  Finding finding{.code = FindingCode::config_mismatch,
                  .options = {{.description = "Make the files agree, and restart those brokers",
                               .cost = "loses nothing"}}};
  std::vector<std::string> keys;
  for (const auto& [name, key] : keys_to_compare(exam.metadata)) {
    const BrokersByValue values = values_of(exam, key);
    if (values.size() < 2) continue;
    keys.push_back(name);
    add_difference(exam, name, values, finding);
  }
  BrokerList rackless;
  for (const auto& [id, record] : exam.metadata.brokers) {
    // Kafka may not tell the rack of a broker that is down.
    if (!record.rack && (exam.answers(id) || exam.behaviour.remembers_down_brokers))
      rackless.push_back(id);
  }
  const auto has_rack = [](const auto& entry) { return entry.second.rack.has_value(); };
  if (!rackless.empty() && std::ranges::any_of(exam.metadata.brokers, has_rack)) {
    keys.emplace_back("broker.rack");
    finding.brokers = united(finding.brokers, rackless);
    finding.evidence.push_back(
        fmt::format("broker.rack is set on some brokers, but not on {}.", name_brokers(rackless)));
  }
  if (keys.empty()) return;
  std::ranges::sort(finding.brokers);
  std::ranges::stable_partition(finding.options, &WayOut::lossless);
  finding.summary = "The brokers' configs differ in " + in_words(keys, 3);
  exam.findings.push_back(std::move(finding));
}

}  // namespace regent
