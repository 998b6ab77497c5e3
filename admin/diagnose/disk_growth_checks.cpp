// Disks that will fill before retention stops their logs from growing.

#include <cmath>

#include "admin/diagnose/examination.h"
#include "admin/measure/write_rates.h"
#include "admin/rules/topic_cleanup.h"
#include "admin/snapshot/activity.h"
#include "admin/snapshot/reports.h"
#include "cluster/base/bytes.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// A disk that fills within this is a warning.
constexpr Duration filling_soon = 24h;
/// Up to this it is a note. A rate of a few minutes says little about a later time.
constexpr Duration filling_horizon = 72h;
constexpr std::size_t most_topics_named = 3;
constexpr std::size_t most_topics_limited = 5;

/// One replica that is being written to. Sizes are in bytes, and times in seconds.
struct GrowingLog {
  TopicPartition name;
  double size = 0;
  double rate = 0;
  double age = 0;  ///< Of its oldest record.
  TopicCleanup cleanup;

  /// A segment is deleted only as a whole, so each limit is overshot by half a segment on average.
  double growth_in(double time) const {
    double growth = rate * time;
    const auto segment = static_cast<double>(cleanup.segment_bytes);
    if (const auto& limit = cleanup.retention.age) {
      const double slack = std::min(in_seconds(cleanup.segment_age), segment / rate) / 2;
      const double kept = std::max(in_seconds(*limit) + slack, age);
      const double expired = std::clamp((time - (kept - age)) / std::max(age, 1.0), 0.0, 1.0);
      growth = rate * std::min(time, kept) - size * expired;
    }
    if (const auto& limit = cleanup.retention.bytes) {
      growth = std::min(growth, static_cast<double>(*limit) + segment / 2 - size);
    }
    return std::max(growth, 0.0);
  }
};

using GrowingLogs = std::vector<GrowingLog>;

double growth_of(const GrowingLogs& logs, Duration time) {
  double growth = 0;
  for (const GrowingLog& log : logs) growth += log.growth_in(in_seconds(time));
  return growth;
}

std::optional<Duration> time_to_fill(const GrowingLogs& logs, double free_bytes) {
  if (growth_of(logs, filling_horizon) <= free_bytes) return std::nullopt;
  Duration fits{};
  Duration overflows = filling_horizon;
  while (overflows - fits > 1s) {
    const Duration middle = (fits + overflows) / 2;
    (growth_of(logs, middle) > free_bytes ? overflows : fits) = middle;
  }
  return overflows;
}

std::string whole_bytes(double bytes) { return format_bytes(std::llround(std::min(bytes, 1e18))); }

/// The replicas of one topic on a disk.
struct GrowingTopic {
  std::string name;
  GrowingLogs logs;
  double rate = 0;
  double growth = 0;  ///< Within the horizon.
};

/// Those that will grow the most come first.
std::vector<GrowingTopic> by_topic(const GrowingLogs& logs) {
  std::vector<GrowingTopic> topics;
  for (const GrowingLog& log : logs) {
    if (topics.empty() || topics.back().name != log.name.topic) topics.push_back({log.name.topic});
    topics.back().logs.push_back(log);
    topics.back().rate += log.rate;
    topics.back().growth += log.growth_in(in_seconds(filling_horizon));
  }
  std::erase_if(topics, [](const GrowingTopic& topic) { return topic.growth <= 0; });
  std::ranges::stable_sort(topics, std::greater{}, &GrowingTopic::growth);
  return topics;
}

/// Limits the topics that grow most to their present size and a share of half the free space. None
/// if that would take too many topics.
std::optional<WayOut> limiting_sizes(const Examination& exam, std::vector<GrowingTopic> topics,
                                     double free_bytes) {
  double rest = 0;
  while (topics.size() > 1 && rest + topics.back().growth <= free_bytes / 4) {
    rest += topics.back().growth;
    topics.pop_back();
  }
  if (topics.size() > most_topics_limited) return std::nullopt;
  double rate = 0;
  for (const GrowingTopic& topic : topics) rate += topic.rate;
  std::vector<std::string> commands, names, spans;
  double cut = 0;
  for (const GrowingTopic& topic : topics) {
    const double smallest = std::ranges::min(topic.logs, {}, &GrowingLog::size).size;
    const double each =
        smallest + free_bytes / 2 * topic.rate / rate / static_cast<double>(topic.logs.size());
    // Kafka takes no segment under 1 MiB.
    const std::int64_t mebibytes = std::llround(std::min(each, 1e18) / mebibyte);
    const std::int64_t present = topic.logs.front().cleanup.segment_bytes;
    const std::int64_t segment =
        std::min(present, std::max<std::int64_t>(mebibytes / 8, 1) * mebibyte);
    const std::int64_t limit = std::max(mebibytes * mebibyte - segment, segment);
    commands.push_back(exam.commands.set_topic_config(
        topic.name,
        fmt::format("retention.bytes={}{}", limit,
                    segment < present ? fmt::format(",segment.bytes={}", segment) : "")));
    names.push_back(fmt::format("{} to {}", topic.name, format_bytes(limit)));
    // The limit also holds for the topic's partitions on other disks.
    double fastest = 1;
    const auto& observed = exam.snapshot.observed;
    for (auto at = observed.lower_bound({topic.name, 0});
         at != observed.end() && at->first.topic == topic.name; ++at) {
      fastest = std::max(fastest, static_cast<double>(at->second.bytes_in_per_second.value_or(0)));
      cut += std::max(static_cast<double>(at->second.size_bytes.value_or(0) - limit), 0.0);
    }
    const Duration kept(std::llround(std::min(1000 * static_cast<double>(limit) / fastest, 1e15)));
    spans.push_back(fmt::format("{} of {}", roughly(kept), topic.name));
  }
  return WayOut{
      .description = fmt::format("Limit each partition of {}", in_words(names)),
      .cost = fmt::format("keeps as little as {}, read or not{}", in_words(spans),
                          cut > 0 ? ", and deletes up to " + whole_bytes(cut) + " now" : ""),
      .command = join(commands, " && "),
      .lossless = false,
      .records_lost = std::nullopt};
}

std::string describe_growth(const GrowingTopic& topic) {
  const Retention& limits = topic.logs.front().cleanup.retention;
  std::vector<std::string> words;
  if (limits.age) words.push_back("for " + format_duration(*limits.age));
  if (limits.bytes) words.push_back("up to " + format_bytes(*limits.bytes) + " a partition");
  return fmt::format("{} adds {}/s there, and is kept {}.", topic.name, whole_bytes(topic.rate),
                     words.empty() ? "for ever" : join(words, " or "));
}

struct FillingDisk {
  BrokerId broker{};
  const DirectoryUsage* usage = nullptr;
  const GrowingLogs* logs = nullptr;
  Duration left{};
};

/// A daily peak passes. So a disk that lasts for hours is urgent only if it also fills at the rates
/// that its older logs have had on average.
bool is_urgent(const FillingDisk& disk) {
  constexpr Duration longest_peak = 6h;
  if (disk.left <= longest_peak) return true;
  GrowingLogs usual = *disk.logs;
  for (GrowingLog& log : usual) {
    if (log.age >= 2 * in_seconds(longest_peak) && log.size > 0) {
      log.rate = std::min(log.rate, log.size / log.age);
    }
  }
  return growth_of(usual, filling_soon) > static_cast<double>(disk.usage->free_bytes);
}

Finding filling_finding(const Examination& exam, const std::vector<FillingDisk>& disks) {
  const FillingDisk& first = disks.front();
  Finding finding{
      .code = FindingCode::disk_filling,
      .severity = std::ranges::any_of(disks, is_urgent) ? Severity::warning : Severity::note,
      .bites_in_ms = first.left};
  const auto free_bytes = static_cast<double>(first.usage->free_bytes);
  const std::vector<GrowingTopic> topics = by_topic(*first.logs);
  for (const FillingDisk& disk : disks) {
    finding.brokers = united(std::move(finding.brokers), {disk.broker});
    finding.evidence.push_back(
        fmt::format("{} on broker {} has {} free of {}, which lasts about {}.", disk.usage->path,
                    disk.broker, format_bytes(disk.usage->free_bytes),
                    format_bytes(disk.usage->total_bytes), roughly(disk.left)));
    if (&disk != &first) continue;
    for (std::size_t at = 0; at < std::min(topics.size(), most_topics_named); ++at) {
      if (topics[at].growth < topics.front().growth / 20) break;
      finding.evidence.push_back(describe_growth(topics[at]));
    }
  }
  std::ranges::sort(finding.brokers);
  finding.summary = fmt::format(
      "A disk of broker {} will be full in about {}{}", first.broker, roughly(first.left),
      disks.size() > 1 ? fmt::format(", and {} after it", counted(std::ssize(disks) - 1, "other"))
                       : "");
  const auto levels_off = [](const GrowingLog& log) {
    return log.cleanup.retention.age || log.cleanup.retention.bytes;
  };
  const bool is_bounded = std::ranges::all_of(*first.logs, levels_off);
  finding.options.push_back(
      {.description = "Grow the disk",
       .cost = fmt::format(
           "needs about {} more {}",
           whole_bytes(growth_of(*first.logs, is_bounded ? 24h * 3650 : 24h * 7) - free_bytes),
           is_bounded ? "until retention stops the growth" : "to last a week")});
  if (!without(exam.targets(), finding.brokers).empty()) {
    finding.options.push_back({.description = "See a plan that evens out disks and traffic",
                               .cost = "changes nothing",
                               .command = exam.commands.regent("rebalance --dry-run")});
  }
  if (auto limiting = limiting_sizes(exam, topics, free_bytes)) {
    finding.options.push_back(*std::move(limiting));
  }
  return finding;
}

using LogsByDirectory = std::map<std::pair<BrokerId, std::string>, GrowingLogs>;

/// Leaves out logs whose writes have ended, and those whose size compaction or tiering decides.
LogsByDirectory growing_logs(const Examination& exam, TopicCleanups& cleanups) {
  const Snapshot& snapshot = exam.snapshot;
  const Duration window = snapshot.activity ? snapshot.activity->window_ms : default_rate_window;
  LogsByDirectory logs;
  for (const auto& [name, observed] : snapshot.observed) {
    const PartitionState* state = exam.metadata.partition(name);
    if (state == nullptr || !(observed.bytes_in_per_second > 0) || !observed.size_bytes) continue;
    GrowingLog log{name, static_cast<double>(*observed.size_bytes),
                   static_cast<double>(*observed.bytes_in_per_second)};
    log.age = snapshot.taken_at && observed.first_write
                  ? std::max(in_seconds(*snapshot.taken_at - *observed.first_write), 0.0)
                  : log.size / log.rate;
    // A young log's rate is over its short life, so a short silence shows that a burst has ended.
    const double longest_pause =
        log.age < in_seconds(window) ? log.age / 10 : in_seconds(window) / 2;
    if (snapshot.taken_at && observed.last_write &&
        in_seconds(*snapshot.taken_at - *observed.last_write) > longest_pause) {
      continue;
    }
    for (const BrokerId id : state->replicas) {
      const auto status = snapshot.statuses.find(id);
      if (status == snapshot.statuses.end()) continue;
      log.cleanup = cleanups.on(*exam.metadata.topic(name.topic), id);
      if (log.cleanup.tiered || log.cleanup.compacted) continue;
      const std::vector<DirectoryUsage>& directories = status->second.directories;
      const ReplicaStatus* replica = snapshot.replica(name, id);
      if (directories.size() == 1) {
        logs[{id, directories.front().path}].push_back(log);
      } else if (replica != nullptr) {
        logs[{id, replica->log_dir}].push_back(log);
      }
    }
  }
  return logs;
}

/// Leaves out the partitions that the check would pass over anyway.
std::int64_t count_unknown_rates(const Examination& exam, TopicCleanups& cleanups) {
  return std::ranges::count_if(exam.snapshot.observed, [&](const auto& entry) {
    const PartitionState* state = exam.metadata.partition(entry.first);
    if (entry.second.bytes_in_per_second || state == nullptr || !state->leader) return false;
    const TopicCleanup& cleanup =
        cleanups.on(*exam.metadata.topic(entry.first.topic), *state->leader);
    return !cleanup.compacted && !cleanup.tiered;
  });
}

/// Why the check cannot be made; empty if it can.
std::string why_growth_is_unknown(const Examination& exam, const TopicCleanups& cleanups) {
  if (exam.only_topic()) return "it takes every topic";
  if (!cleanups.are_known()) return "this client may not read the configs that set retention";
  if (exam.snapshot.withheld.contains(Withheld::log_dirs)) {
    return "this client may not describe log directories";
  }
  const auto tells_space = [](const auto& entry) { return !entry.second.directories.empty(); };
  if (std::ranges::any_of(exam.snapshot.statuses, tells_space)) return {};
  return "no broker tells its free space, as Kafka does from 3.3";
}

}  // namespace

void check_disk_growth(Examination& exam) {
  constexpr FindingCode code = FindingCode::disk_filling;
  const auto has_rate = [](const auto& entry) {
    return entry.second.bytes_in_per_second.has_value();
  };
  if (!exam.snapshot.activity && std::ranges::none_of(exam.snapshot.observed, has_rate)) {
    return exam.skip_unmeasured(code);
  }
  TopicCleanups cleanups(exam.snapshot);
  if (std::string reason = why_growth_is_unknown(exam, cleanups); !reason.empty()) {
    return exam.skip(code, std::move(reason));
  }
  if (const std::int64_t unknown = count_unknown_rates(exam, cleanups); unknown > 0) {
    exam.skip(code, fmt::format("the rate of {} is unknown", counted(unknown, "partition")));
  }
  LogsByDirectory logs = growing_logs(exam, cleanups);
  std::vector<FillingDisk> disks;
  for (const auto& [id, status] : exam.snapshot.statuses) {
    for (const DirectoryUsage& usage : status.directories) {
      GrowingLogs& there = logs[{id, usage.path}];
      const auto free_bytes = static_cast<double>(usage.free_bytes);
      if (usage.total_bytes <= 0 || exam.broker(id).disk_full || !time_to_fill(there, free_bytes))
        continue;
      std::erase_if(there,
                    [&](const GrowingLog& log) { return exam.ignores(code, log.name.topic); });
      if (const auto left = time_to_fill(there, free_bytes))
        disks.push_back({id, &usage, &there, *left});
    }
  }
  std::ranges::stable_sort(disks, {}, &FillingDisk::left);
  if (!disks.empty()) exam.findings.push_back(filling_finding(exam, disks));
}

}  // namespace regent
