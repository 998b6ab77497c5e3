// Settings that put records at risk, cannot be honoured, or differ between brokers.

#include <algorithm>

#include "admin/diagnose/examination.h"
#include "admin/diagnose/unclean_settings.h"
#include "cluster/base/text.h"
#include "cluster/model/config_layers.h"

namespace regent {
namespace {

/// A timed setting with no longer than this to run is in use rather than forgotten.
constexpr Duration unclean_grace = 1h;

void report_unclean(Examination& exam, const std::vector<UncleanSetting>& settings, bool timed) {
  if (settings.empty()) return;
  Finding finding{.code = FindingCode::unclean_election_on,
                  .severity = timed ? Severity::note : Severity::warning,
                  .evidence = {"When the in-sync replicas are down, a stale one takes over unasked "
                               "and acknowledged records are lost."}};
  std::vector<std::string> topics;
  for (const UncleanSetting& setting : settings) {
    const std::string whom = setting.topic ? "topic " + *setting.topic : "every topic";
    if (setting.topic) topics.push_back(*setting.topic);
    finding.evidence.push_back(fmt::format(
        "It is on for {} by {}, {}.", whom, describe_source(setting.source),
        setting.expires ? "until " + exam.write_time()(*setting.expires) : "with no end"));
    WayOut off{
        .description = "Turn it off for " + whom,
        .cost = "loses nothing",
        .command = exam.commands.regent(
            "unclean off " + (setting.topic ? flag("--topic", *setting.topic) : "--all-topics"))};
    // --fix leaves alone what is about to expire, and what was written into the brokers' files.
    if (!timed && setting.source != ConfigSource::file) {
      off.requests.emplace_back(switching_unclean_off(exam.metadata, setting.topic));
    }
    finding.options.push_back(std::move(off));
  }
  finding.summary =
      fmt::format("Unclean election is {} for {}", timed ? "temporarily on" : "left on",
                  topics.size() < settings.size() ? "every topic" : name_topics(topics));
  exam.findings.push_back(std::move(finding));
}

void check_unclean(Examination& exam) {
  const std::vector<UncleanSetting> settings =
      exam.only_topic() ? unclean_settings(exam.metadata) : unclean_overrides(exam.metadata);
  std::vector<UncleanSetting> ending;
  std::vector<UncleanSetting> lasting;
  for (const UncleanSetting& setting : settings) {
    if (!setting.enabled) continue;
    const auto& now = exam.snapshot.taken_at;
    const bool ends_soon = setting.expires && now && *setting.expires - *now <= unclean_grace;
    (ends_soon ? ending : lasting).push_back(setting);
  }
  report_unclean(exam, lasting, false);
  report_unclean(exam, ending, true);
}

/// Offers the replication factor that lets `min_isr` hold with one broker away, if there is room.
void offer_more_replicas(const Examination& exam, const Topic& topic, std::int32_t factor,
                         std::int32_t min_isr, Finding& finding) {
  const auto wanted = std::min<std::int64_t>(std::int64_t{min_isr} + 1, std::ssize(exam.targets()));
  if (wanted < min_isr || wanted <= factor) return;
  finding.options.push_back(
      {.description = fmt::format("Raise {} to {} replicas", topic.name, wanted),
       .cost = "loses nothing, but copies data",
       .command = exam.commands.reassign(fmt::format("{} --replication-factor {} {}",
                                                     flag("--topic", topic.name), wanted,
                                                     exam.target_list()))});
}

void check_min_isr(Examination& exam) {
  Finding above{.code = FindingCode::min_isr_above_replication_factor};
  Finding level{.code = FindingCode::no_spare_replica, .severity = Severity::note};
  bool stops_writes = false;  // Kafka before 3.7 does not cap it.
  for (const auto& [name, topic] : exam.metadata.topics) {
    const std::int32_t min_isr = topic_policy(exam.metadata, topic).min_isr;
    std::int32_t factor = std::numeric_limits<std::int32_t>::max();
    for (const PartitionState& state : topic.partitions) {
      factor = std::min(factor, state.replication_factor());
    }
    if (factor > min_isr || min_isr < 2) continue;
    Finding& finding = factor < min_isr ? above : level;
    if (topic.partitions.front().min_isr > topic.partitions.front().replication_factor())
      stops_writes = true;
    for (PartitionIndex index = 0; index < std::ssize(topic.partitions); ++index) {
      if (topic.partitions[index].replication_factor() > factor) continue;
      finding.partitions.push_back({name, index});
    }
    finding.evidence.push_back(fmt::format("{} has {} and {}={}.", name, counted(factor, "replica"),
                                           min_isr_key, min_isr));
    offer_more_replicas(exam, topic, factor, min_isr, finding);
    const std::int32_t lower = std::max(factor - 1, 1);
    finding.options.push_back(
        {.description = fmt::format("Lower {}'s min ISR to {}", name, lower),
         .cost = fmt::format("loses nothing now, but a write is then acknowledged with {}",
                             counted(lower, "copy", "copies")),
         .command =
             exam.commands.set_topic_config(name, fmt::format("{}={}", min_isr_key, lower))});
  }
  if (!above.partitions.empty()) {
    above.summary =
        "Min ISR is above the replication factor for " + name_topics(topics_of(above.partitions));
    above.evidence.insert(
        above.evidence.begin(),
        stops_writes ? "Every acks=all write is refused."
                     : "Writes are acknowledged with fewer copies than the setting promises.");
    exam.findings.push_back(std::move(above));
  }
  if (!level.partitions.empty()) {
    level.summary = fmt::format(
        "Stopping any replica of {} stops acks=all writes: it is at min ISR "
        "even when all are in sync",
        name_topics(topics_of(level.partitions)));
    exam.findings.push_back(std::move(level));
  }
}

/// The brokers that have each value of a key, by their files and the cluster's override. A
/// broker's own override is meant to differ.
std::map<std::string, BrokerList> values_of(const Snapshot& snapshot, const ConfigKey& key) {
  const Metadata& metadata = snapshot.metadata;
  std::map<std::string, BrokerList> values;
  for (const auto& [id, record] : metadata.brokers) {
    if (record.file_configs.empty()) continue;
    if (snapshot.is_kafka() && contains(snapshot.unreachable, id)) continue;
    std::string shown = "unset";
    const ConfigLayers layers{.cluster = &metadata.cluster.overrides, .file = &record.file_configs};
    layers.each_value(key, [&](ConfigSource, const std::string& name, const std::string& value) {
      shown = in_unit_of(key, name, value);
      return false;
    });
    values[shown].push_back(id);
  }
  return values;
}

void add_difference(const Examination& exam, const ConfigKey& key,
                    const std::map<std::string, BrokerList>& values, Finding& finding) {
  std::vector<std::string> parts;
  auto usual = values.begin();
  for (auto value = values.begin(); value != values.end(); ++value) {
    parts.push_back(fmt::format("{} on {}", value->first, name_brokers(value->second)));
    if (value->second.size() > usual->second.size()) usual = value;
  }
  finding.evidence.push_back(fmt::format("{} is {}.", key.name, join(parts, "; ")));
  for (const auto& [value, brokers] : values) {
    if (value != usual->first) finding.brokers = united(finding.brokers, brokers);
  }
  // These two hold cluster-wide at the safest of the values, which the commonest may not be.
  if (key.name == min_isr_key || key.name == unclean_election_key) return;
  // Kafka takes only some of these keys while it runs.
  if (exam.snapshot.is_kafka()) return;
  const std::string setting = fmt::format("{}={}", key.name, usual->first);
  finding.options.push_back(
      {.description = fmt::format("Override the files with the commonest value, {}", setting),
       .cost = "loses nothing, and needs no restart",
       .command = exam.commands.regent("configs --alter --broker-defaults " +
                                       flag("--add-config", setting))});
}

void check_differences(Examination& exam) {
  Finding finding{.code = FindingCode::config_mismatch,
                  .options = {{.description = "Make the files agree, and restart those brokers",
                               .cost = "loses nothing"}}};
  std::vector<std::string> keys;
  for (const ConfigKey& key : config_keys()) {
    if (!key.dynamic || !key.effective || key.name.empty()) continue;
    const auto values = values_of(exam.snapshot, key);
    if (values.size() < 2) continue;
    keys.push_back(key.name);
    add_difference(exam, key, values, finding);
  }
  BrokerList rackless;
  for (const auto& [id, record] : exam.metadata.brokers) {
    // Kafka may not tell the rack of a broker that is down.
    if (!record.rack && (record.is_up() || !exam.snapshot.is_kafka())) rackless.push_back(id);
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
  finding.summary = "The brokers' configs differ in " + in_words(keys, 3);
  exam.findings.push_back(std::move(finding));
}

}  // namespace

void check_configs(Examination& exam) {
  check_unclean(exam);
  check_min_isr(exam);
  check_differences(exam);
}

}  // namespace regent
