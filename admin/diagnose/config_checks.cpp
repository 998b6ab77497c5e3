// Settings that put records at risk, or cannot be honoured.

#include <algorithm>

#include "admin/diagnose/examination.h"
#include "admin/diagnose/unclean_settings.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// A timed setting that expires within this long is taken as deliberate, not forgotten.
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
    finding.evidence.push_back(
        !setting.enabled
            ? fmt::format("The brokers' files switch it on for {}. The controller goes by its own "
                          "file, which cannot be read.",
                          whom)
            : fmt::format("It is on for {} by {}, {}.", whom, describe_source(setting),
                          setting.expires ? "until " + exam.write_time()(*setting.expires)
                                          : "with no end"));
    WayOut off{
        .description = "Turn it off for " + whom,
        .cost = "loses nothing",
        .command = exam.commands.regent(
            "unclean off " + (setting.topic ? flag("--topic", *setting.topic) : "--all-topics"))};
    // --fix leaves alone what is about to expire, and what was written into the brokers' files.
    if (!timed && setting.source != ConfigSource::file) {
      off.requests.emplace_back(switching_unclean_off(exam.snapshot, setting.topic));
    }
    finding.options.push_back(std::move(off));
  }
  const auto is_unknown = [](const UncleanSetting& setting) { return !setting.enabled; };
  finding.summary =
      fmt::format("Unclean election {} for {}",
                  timed                                       ? "is temporarily on"
                  : std::ranges::all_of(settings, is_unknown) ? "may be on"
                                                              : "is left on",
                  topics.size() < settings.size() ? "every topic" : name_topics(topics));
  exam.findings.push_back(std::move(finding));
}

void check_unclean(Examination& exam) {
  const std::vector<UncleanSetting> settings =
      exam.only_topic() ? unclean_settings(exam.snapshot) : unclean_overrides(exam.snapshot);
  std::vector<UncleanSetting> ending;
  std::vector<UncleanSetting> lasting;
  for (const UncleanSetting& setting : settings) {
    if (!setting.is_asked_for || !setting.may_be_on()) continue;
    if (setting.topic && exam.ignores(FindingCode::unclean_election_on, *setting.topic)) continue;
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
  const auto command = exam.remedies.move(topic, exam.targets(), wanted);
  if (!command) return;
  finding.options.push_back(
      {.description = fmt::format("Raise {} to {} replicas", topic.name, wanted),
       .cost = exam.remedies.min_isr_while_moving(topic)
                   ? "loses nothing, but copies data; min ISR is lowered meanwhile, or writes "
                     "would stop"
                   : "loses nothing, but copies data",
       .command = command});
}

void check_min_isr(Examination& exam) {
  Finding above{.code = FindingCode::min_isr_above_replication_factor};
  Finding level{.code = FindingCode::no_spare_replica, .severity = Severity::note};
  bool stops_writes = false;  // Kafka does not cap min ISR before 3.7, nor during a move.
  for (const auto& [name, topic] : exam.metadata.topics) {
    const std::int32_t min_isr = topic_policy(exam.metadata, topic).min_isr;
    std::int32_t factor = std::numeric_limits<std::int32_t>::max();
    for (const PartitionState& state : topic.partitions) {
      factor = std::min(factor, state.replication_factor());
    }
    if (factor > min_isr || min_isr < 2) continue;
    Finding& finding = factor < min_isr ? above : level;
    if (exam.ignores(finding.code, name)) continue;
    for (PartitionIndex index = 0; index < std::ssize(topic.partitions); ++index) {
      if (topic.partitions[index].replication_factor() > factor) continue;
      finding.partitions.push_back({name, index});
      stops_writes = stops_writes || topic.partitions[index].min_isr > factor;
    }
    finding.evidence.push_back(fmt::format("{} has {} and {}={}.", name, counted(factor, "replica"),
                                           min_isr_key, min_isr));
    offer_more_replicas(exam, topic, factor, min_isr, finding);
    const std::int32_t lower = std::max(factor - 1, 1);
    const auto command = exam.remedies.lower_min_isr(topic, lower);
    if (!command) {
      finding.evidence.push_back(fmt::format(
          "Leave {}'s min ISR alone until its replicas are back: a change would make Kafka forget "
          "which of them may lead.",
          name));
      continue;
    }
    finding.options.push_back(
        {.description = fmt::format("Lower {}'s min ISR to {}", name, lower),
         .cost = fmt::format("loses nothing now, but a write is then acknowledged with {}",
                             counted(lower, "copy", "copies")),
         .command = command});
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

}  // namespace

void check_configs(Examination& exam) {
  check_unclean(exam);
  check_min_isr(exam);
}

}  // namespace regent
