// What keeps a broker from letting go: of superseded records, of old ones, and of producer ids.

#include <algorithm>

#include "admin/diagnose/signal_checks.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr const char* cleaner_backoff_key = "log.cleaner.backoff.ms";
constexpr Duration default_cleaner_backoff = 15s;
constexpr Duration long_cleaner_backoff = 2min;
/// A healthy cleaner may be this many of its pauses behind another.
constexpr int cleaner_pauses_behind = 4;
/// Allows for the time that a log waits for its turn, and takes to clean.
constexpr double cleaner_margin = 1.5;
constexpr double least_cleaner_excess = 8 << 20;

struct UncleanedReplicas {
  std::vector<TopicPartition> partitions;
  std::vector<std::pair<std::int64_t, std::string>> stories;  ///< With the excess bytes of each.
};

Duration cleaner_backoff_of(const Examination& exam, BrokerId id) {
  const Duration backoff(
      broker_number(exam, id, cleaner_backoff_key).value_or(default_cleaner_backoff.count()));
  return std::clamp<Duration>(backoff, 0ms, 365 * 24h);
}

/// What was written so lately that a healthy cleaner may not have come to it.
double latest_writes(const Examination& exam, const PartitionObservation& seen, BrokerId healthy) {
  const Duration delay = cleaner_backoff_of(exam, healthy) * cleaner_pauses_behind;
  if (seen.last_write && !exam.within(delay, *seen.last_write)) return 0;
  std::int64_t rate = seen.bytes_in_per_second.value_or(0);
  for (const auto& entry : seen.replicas) rate = std::max(rate, entry.second.bytes_per_second);
  return static_cast<double>(rate) * std::chrono::duration<double>(delay).count();
}

/// The most that a healthy replica holds, if another holds `smallest`. It is cleaned once its dirty
/// share passes the ratio, and its newest segment is never cleaned.
double largest_healthy_size(const TopicSettings& settings, std::int64_t smallest) {
  const auto segment = static_cast<double>(settings.segment_bytes);
  const double clean_share = std::max(1 - settings.cleanup.compaction->dirty_ratio, 0.001);
  return cleaner_margin * (static_cast<double>(smallest) + segment) / clean_share + segment +
         least_cleaner_excess;
}

void compare_replicas(Examination& exam, const Topic& topic, const TopicSettings& settings,
                      std::map<BrokerId, UncleanedReplicas>& uncleaned) {
  for (TopicPartition at{topic.name, 0}; at.partition < std::ssize(topic.partitions);
       ++at.partition) {
    const auto seen = exam.snapshot.observed.find(at);
    if (seen == exam.snapshot.observed.end()) continue;
    std::map<BrokerId, std::int64_t> sizes;
    for (const auto& [id, replica] : seen->second.replicas) {
      if (replica.damaged || !contains(topic.partitions[at.partition].isr, id)) continue;
      sizes[id] = replica.size_bytes;
    }
    if (sizes.size() < 2) continue;
    const auto smallest = std::ranges::min_element(sizes, {}, [](auto& it) { return it.second; });
    const double limit = largest_healthy_size(settings, smallest->second) +
                         latest_writes(exam, seen->second, smallest->first);
    for (const auto& [id, size] : sizes) {
      if (static_cast<double>(size) <= limit) continue;
      if (exam.ignores(FindingCode::cleaner_stalled, topic.name)) return;
      uncleaned[id].partitions.push_back(at);
      uncleaned[id].stories.emplace_back(
          size - smallest->second,
          fmt::format("{} takes {} there, and {} on broker {}.", to_string(at), format_bytes(size),
                      format_bytes(smallest->second), smallest->first));
    }
  }
}

bool has_cleaner_off(const Examination& exam, BrokerId id) {
  // Regent's brokers compact whatever these keys say.
  if (!exam.behaviour.has_cleaner_threads) return false;
  const ConfigMap& file = exam.broker(id).file_configs;
  const auto enabled = file.find("log.cleaner.enable");
  return (enabled != file.end() && enabled->second == "false") ||
         broker_number(exam, id, "log.cleaner.threads") == 0;
}

void offer_cleaner_restart(const Examination& exam, BrokerId id, Finding& finding) {
  const auto alter = [&](std::string_view action, const std::string& setting) {
    return exam.commands.regent(
        fmt::format("configs --alter {} {}", flag("--broker", id), flag(action, setting)));
  };
  const auto set_backoff = [&](Duration value) {
    return alter("--add-config", fmt::format("{}={}", cleaner_backoff_key, value.count()));
  };
  const Duration backoff = cleaner_backoff_of(exam, id);
  const bool overridden = exam.broker(id).overrides.values.contains(cleaner_backoff_key);
  const std::string unset = alter("--delete-config", cleaner_backoff_key);
  if (backoff > long_cleaner_backoff) {
    finding.evidence.push_back(fmt::format("{} lets its cleaner sleep for {}.", cleaner_backoff_key,
                                           format_duration(backoff)));
    finding.options.push_back(
        {.description = "Have its cleaner look for work as usual",
         .cost = "loses nothing that compaction keeps",
         .command = overridden ? unset : set_backoff(default_cleaner_backoff)});
  } else if (exam.behaviour.has_cleaner_threads) {
    finding.options.push_back(
        {.description = "Restart its cleaner threads, by changing one of their settings and back",
         .cost = "loses nothing that compaction keeps, and the broker stays up",
         .command =
             set_backoff(backoff + 1ms) + " && " + (overridden ? set_backoff(backoff) : unset)});
  }
  exam.offer_log(finding, id);
  finding.options.push_back(
      exam.restart(id, "loses nothing; it then retries the partitions that it gave up on"));
}

Finding stalled_cleaner(const Examination& exam, BrokerId id, UncleanedReplicas uncleaned) {
  Finding finding{.code = FindingCode::cleaner_stalled,
                  .brokers = {id},
                  .partitions = std::move(uncleaned.partitions)};
  finding.summary =
      fmt::format("Broker {} is not compacting {}", id, name_partitions(finding.partitions));
  std::ranges::sort(uncleaned.stories, std::greater());
  std::int64_t excess = 0;
  for (auto& [bytes, story] : uncleaned.stories) {
    excess += bytes;
    if (finding.evidence.size() < 3) finding.evidence.push_back(std::move(story));
  }
  if (excess > 0) finding.summary += ", and holds " + format_bytes(excess) + " more than its peers";
  if (!has_cleaner_off(exam, id)) {
    offer_cleaner_restart(exam, id, finding);
    return finding;
  }
  finding.evidence.emplace_back("Its log cleaner is switched off, so these logs only grow.");
  finding.options.push_back(
      {.description = fmt::format("Take log.cleaner.enable and log.cleaner.threads out of broker "
                                  "{}'s file, and restart it",
                                  id),
       .cost = "loses nothing that compaction keeps"});
  return finding;
}

void check_cleaners(Examination& exam) {
  BrokerList switched_off;
  for (const auto& entry : exam.metadata.brokers) {
    if (has_cleaner_off(exam, entry.first)) switched_off.push_back(entry.first);
  }
  std::map<BrokerId, UncleanedReplicas> uncleaned;
  for (const auto& [name, topic] : exam.metadata.topics) {
    const TopicSettings settings = settings_of(exam, topic);
    // Where retention also applies, replicas differ by whole segments until each has run its check.
    if (!settings.cleanup.compaction || settings.cleanup.retention) continue;
    if (exam.snapshot.observed.empty()) {
      exam.skip(FindingCode::cleaner_stalled, "the replicas' sizes are unknown");
    }
    compare_replicas(exam, topic, settings, uncleaned);
    for (TopicPartition at{name, 0}; at.partition < std::ssize(topic.partitions); ++at.partition) {
      for (const BrokerId id : among(switched_off, topic.partitions[at.partition].replicas)) {
        if (exam.ignores(FindingCode::cleaner_stalled, name)) continue;
        uncleaned[id].partitions.push_back(at);
      }
    }
  }
  for (auto& [id, replicas] : uncleaned) {
    std::ranges::sort(replicas.partitions);
    const auto repeats = std::ranges::unique(replicas.partitions);
    replicas.partitions.erase(repeats.begin(), repeats.end());
    exam.findings.push_back(stalled_cleaner(exam, id, std::move(replicas)));
  }
}

/// A size that deletes nothing now, and holds what the topic takes in during its retention.
std::optional<std::int64_t> size_cap_for(const Examination& exam, const Topic& topic,
                                         Duration retention) {
  constexpr double least_cap = 1 << 30;
  constexpr double greatest_cap = 1e18;
  // retention.bytes also counts what is in remote storage, whose size Kafka does not tell.
  const auto tiered = topic.overrides.values.find("remote.storage.enable");
  if (tiered != topic.overrides.values.end() && lower_case(trim(tiered->second)) == "true")
    return std::nullopt;
  double largest = 0;
  for (TopicPartition at{topic.name, 0}; at.partition < std::ssize(topic.partitions);
       ++at.partition) {
    const auto seen = exam.snapshot.observed.find(at);
    if (seen == exam.snapshot.observed.end() || !seen->second.size_bytes) return std::nullopt;
    const double kept = static_cast<double>(seen->second.bytes_in_per_second.value_or(0)) *
                        std::chrono::duration<double>(retention).count();
    largest = std::max({largest, static_cast<double>(*seen->second.size_bytes), kept});
  }
  return static_cast<std::int64_t>(std::clamp(largest * 1.25, least_cap, greatest_cap));
}

void offer_for_future_records(const Examination& exam, const Topic& topic,
                              const Retention& retention, Finding& finding) {
  // Kafka before 3.6 has only a key that also refuses old timestamps.
  const std::string limit_key = "message.timestamp.after.max.ms";
  if (exam.rules->is_dynamic("log." + limit_key)) {
    finding.options.push_back(
        {.description =
             fmt::format("Mend the producer, and have {} refuse more of them", topic.name),
         .cost = "loses nothing stored, but writes dated over 1h ahead fail",
         .command = exam.commands.set_topic_config(
             topic.name, fmt::format("{}={}", limit_key, future_timestamp_margin.count()))});
  }
  const auto cap = size_cap_for(exam, topic, *retention.age);
  if (retention.bytes || !cap) return;
  finding.options.push_back(
      {.description = fmt::format("Limit {} by size instead, at {} a partition", topic.name,
                                  format_bytes(*cap)),
       .cost = "deletes nothing now; once a partition is that large, its oldest records go "
               "whatever their age",
       .command =
           exam.commands.set_topic_config(topic.name, fmt::format("retention.bytes={}", *cap)),
       .lossless = false});
}

void check_future_timestamps(Examination& exam) {
  constexpr FindingCode code = FindingCode::future_timestamps;
  const Signals* signals = signals_for(exam, code, SignalKind::timestamps);
  if (signals == nullptr) return;
  std::map<std::string, std::vector<const FutureTimestamp*>> by_topic;
  for (const FutureTimestamp& each : signals->timestamps) {
    if (exam.metadata.topic(each.topic) != nullptr) by_topic[each.topic].push_back(&each);
  }
  for (const auto& [name, found] : by_topic) {
    const Topic& topic = *exam.metadata.topic(name);
    const std::optional<Retention> retention = settings_of(exam, topic).cleanup.retention;
    if (!retention || !retention->age || exam.ignores(code, name)) continue;
    const FutureTimestamp& worst = *std::ranges::max(found, {}, &FutureTimestamp::latest);
    const Duration ahead = worst.latest - cluster_time(exam);
    const bool matters = !retention->bytes && ahead > *retention->age / 4;
    Finding finding{
        .code = code,
        .severity = matters ? Severity::warning : Severity::note,
        .summary =
            fmt::format("Topic {} has records dated {} ahead, which hold back its retention", name,
                        ahead > 3 * std::chrono::years(1)
                            ? fmt::format("over {} years", ahead / std::chrono::years(1))
                            : roughly(ahead)),
        .evidence = {fmt::format(
            "In {}-{} they start at offset {}, and reach {}. From that segment on, nothing is "
            "deleted by age until {} after that.",
            name, worst.partition, worst.offset, exam.write_time()(worst.latest),
            format_duration(*retention->age))}};
    if (worst.latest == last_writable_time) {
      finding.evidence.emplace_back("A producer may be giving microseconds for milliseconds.");
    }
    if (retention->bytes) {
      finding.evidence.push_back(fmt::format("retention.bytes still keeps each partition to {}.",
                                             format_bytes(*retention->bytes)));
    }
    for (const FutureTimestamp* each : found) finding.partitions.push_back({name, each->partition});
    offer_for_future_records(exam, topic, *retention, finding);
    exam.findings.push_back(std::move(finding));
  }
}

constexpr const char* producer_expiry_key = "producer.id.expiration.ms";
/// Well above a producer's default delivery.timeout.ms of 2 minutes.
constexpr Duration short_producer_expiry = 10min;
constexpr std::int64_t least_flood = 1000;
/// Brokers that hold this many for each of a topic's partitions come to run out of heap.
constexpr std::int64_t harmful_flood = 100'000;

Finding producer_flood(const Examination& exam, const ProducerSample& sample, BrokerId leader) {
  const Duration expiry(
      broker_number(exam, leader, producer_expiry_key).value_or(Duration(24h).count()));
  const std::int64_t steady =
      sample.recent_short_lived * std::max<std::int64_t>(expiry / recent_producer_span, 1);
  const bool harms = std::max(steady, sample.producers) >= harmful_flood;
  const TopicPartition name{sample.topic, sample.partition};
  Finding finding{
      .code = FindingCode::producer_flood,
      .severity = harms ? Severity::warning : Severity::note,
      .summary = fmt::format("A client of {} keeps making new producers", name.topic),
      .evidence = {fmt::format("{} remembers {}. Of those, {} wrote only a few records, {} of them "
                               "in the last {}.",
                               to_string(name), counted(sample.producers, "producer id"),
                               sample.short_lived, sample.recent_short_lived,
                               format_duration(recent_producer_span)),
                   fmt::format(
                       "Every replica keeps each in memory for {}, so at this pace it comes "
                       "to hold about {}.",
                       format_duration(expiry), std::max(steady, sample.producers))},
      .partitions = {name},
      .options = {{.description = "Have the client keep one producer, or set its "
                                  "enable.idempotence=false",
                   .cost = "loses nothing; without idempotence a retry may write a duplicate"}}};
  if (harms) {
    const std::int64_t room = std::max<std::int64_t>(harmful_flood - sample.producers, 0);
    finding.bites_in_ms =
        recent_producer_span * room / std::max<std::int64_t>(sample.recent_short_lived, 1);
    if (room > 0) {
      finding.summary += fmt::format(": {} will remember {} in about {}", to_string(name),
                                     harmful_flood, roughly(*finding.bites_in_ms));
    }
  }
  if (expiry > short_producer_expiry && exam.rules->is_dynamic(producer_expiry_key)) {
    finding.options.push_back(
        {.description =
             fmt::format("Have all brokers forget a producer once its last record is {} old",
                         format_duration(short_producer_expiry)),
         .cost = "loses nothing, but a retry may then write a duplicate, also from a busy producer "
                 "whose records carry older timestamps",
         .command = exam.commands.regent(
             fmt::format("configs --alter --broker-defaults --add-config {}={}",
                         producer_expiry_key, short_producer_expiry.count()))});
  }
  return finding;
}

void check_producer_floods(Examination& exam) {
  constexpr FindingCode code = FindingCode::producer_flood;
  const Signals* signals = signals_for(exam, code, SignalKind::producers);
  if (signals == nullptr) return;
  std::map<std::string, const ProducerSample*> worst;
  for (const ProducerSample& each : signals->producers) {
    const bool churns = each.short_lived >= least_flood && each.short_lived * 2 >= each.producers;
    if (!churns && each.producers < harmful_flood) continue;
    const ProducerSample*& known = worst[each.topic];
    if (known == nullptr || known->producers < each.producers) known = &each;
  }
  for (const auto& [topic, sample] : worst) {
    const PartitionState* state = exam.metadata.partition(TopicPartition{topic, sample->partition});
    if (state == nullptr || !state->leader || exam.ignores(code, topic)) continue;
    exam.findings.push_back(producer_flood(exam, *sample, *state->leader));
  }
}

}  // namespace

void check_cleanup(Examination& exam) {
  check_cleaners(exam);
  check_future_timestamps(exam);
  check_producer_floods(exam);
}

}  // namespace regent
