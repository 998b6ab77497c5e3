// Groups that are stalled, or about to lose records.

#include <algorithm>
#include <cmath>

#include "admin/diagnose/examination.h"
#include "admin/diagnose/offset_expiry_checks.h"
#include "admin/measure/read_rates.h"
#include "admin/rules/topic_cleanup.h"
#include "admin/snapshot/activity.h"
#include "admin/snapshot/signals.h"
#include "cluster/base/bytes.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"
#include "cluster/config/group_settings.h"

namespace regent {
namespace {

/// The default of max.poll.interval.ms, which a healthy consumer may spend on one batch.
constexpr Duration stall_age = 5min;
/// Kafka Connect's sinks commit only what they have flushed, which may be an hourly file.
constexpr Duration sink_stall_age = 2h;
/// A loss is warned of when it is this near, or within a quarter of the retention if that is more.
constexpr Duration loss_horizon = 6h;
/// But only once the group has used up this much of the retention, which may itself be short.
constexpr double warned_share = 0.4;
/// A group without members that has been losing records for this long is taken to be abandoned.
constexpr Duration abandoned_after = 24h;

Duration from_seconds(double seconds) {
  return Duration(std::llround(std::clamp(seconds, 0.0, 1e12) * 1000));
}

/// When retention will take a group's next record in one partition.
struct RecordLoss {
  const GroupProgress* progress = nullptr;
  Duration left{};
  std::int64_t missed = 0;  ///< The offsets that it has already taken.
  bool is_past = false;     ///< It has taken them all, or began to long ago.
  Retention needed;         ///< The limits that would put off the loss.
};

/// One group's offsets in one topic.
class TopicReading {
 public:
  TopicReading(Examination& exam, TopicCleanups& cleanups, const GroupActivity& group,
               const Topic& topic)
      : exam_(exam), cleanups_(cleanups), group_(group), topic_(topic) {}

  void add(const GroupProgress& progress) {
    // Offsets stay behind in a topic that the members no longer read. Only a stable group shows
    // which those are, and one that never stops rebalancing does lose records.
    const bool is_left = group_.members != 0 && is_stable() && !progress.assigned;
    if (progress.lag <= most_marker_lag || is_left) return;
    const auto observed = exam_.snapshot.observed.find(progress.name());
    const auto leader = topic_.partitions[progress.partition].leader;
    if (observed == exam_.snapshot.observed.end() || !leader) return;
    cleanup_ = &cleanups_.on(topic_, *leader);
    if (is_stalled(progress, observed->second)) stalled_.push_back(&progress);
    if (!cleanups_.are_known()) return;
    if (const auto loss = loss_in(progress, observed->second)) losses_.push_back(*loss);
  }

  /// A stall that leads to a loss is one finding.
  void report() {
    const auto is_wanted = [&](FindingCode code) {
      return !exam_.ignores(code, topic_.name) && !exam_.ignores(code, group_.name);
    };
    if (!losses_.empty() && is_wanted(FindingCode::consumer_losing_records)) {
      exam_.findings.push_back(loss_finding());
      if (!exam_.ignores_all(FindingCode::consumer_losing_records)) return;
    }
    if (!stalled_.empty() && is_wanted(FindingCode::consumer_stalled)) {
      exam_.findings.push_back(stall_finding());
    }
  }

 private:
  bool is_stable() const { return group_.state.value_or("Stable") == "Stable"; }

  bool is_held_by_transaction(const GroupProgress& progress) const {
    const auto holds = [&](const OpenTransaction& open) {
      return open.name() == progress.name() && open.stops_reader_at(progress.committed);
    };
    const auto& signals = exam_.snapshot.signals;
    return signals && std::ranges::any_of(signals->transactions, holds);
  }

  bool is_stalled(const GroupProgress& progress, const PartitionObservation& log) const {
    if (!progress.assigned || !is_stable()) return false;
    const Duration age = group_.name.starts_with("connect-") ? sink_stall_age : stall_age;
    if (progress.advancing != false || !(progress.lag_ms >= age)) return false;
    const bool is_written_to =
        log.last_write ? exam_.within(std::max(stall_age, *progress.lag_ms / 2), *log.last_write)
                       : log.records_in_per_second > 0.0;
    return is_written_to && !is_held_by_transaction(progress);
  }

  /// The share of the writes that the group fails to read. None if that is unknown.
  static std::optional<double> shortfall_of(const GroupProgress& progress,
                                            const PartitionObservation& log) {
    if (progress.advancing != true) return 1;
    if (!progress.records_per_second || !(log.records_in_per_second > 0.0)) return std::nullopt;
    const double share = 1 - *progress.records_per_second / *log.records_in_per_second;
    // The two rates are each good to 15%.
    return share > 0.15 ? std::optional(share) : std::nullopt;
  }

  std::optional<RecordLoss> loss_in(const GroupProgress& progress,
                                    const PartitionObservation& log) const {
    const Retention& limits = cleanup_->retention;
    if (cleanup_->compacted && !limits.age && !limits.bytes) return std::nullopt;
    RecordLoss loss{&progress, Duration::max()};
    const auto shortfall = shortfall_of(progress, log);
    const bool keeps_up =
        group_.members != 0 && progress.lag_ms && *progress.lag_ms <= 2 * commit_wait;
    if (shortfall && !keeps_up) {
      add_loss_by_age(loss, *shortfall);
      add_loss_by_size(loss, *shortfall, log);
    }
    if (const Offset missed = log.start_offset.value_or(0) - progress.committed;
        missed > most_marker_lag) {
      loss.left = 0ms;
      loss.missed = missed;
      const double rate = log.records_in_per_second.value_or(0);
      loss.is_past = group_.members == 0 && progress.advancing != true &&
                     (rate > 0 ? static_cast<double>(missed) / rate > in_seconds(abandoned_after)
                               : log.start_offset == log.end_offset);
    }
    return loss.left == Duration::max() ? std::nullopt : std::optional(loss);
  }

  void add_loss_by_age(RecordLoss& loss, double shortfall) const {
    const std::optional<Duration>& limit = cleanup_->retention.age;
    const GroupProgress& progress = *loss.progress;
    const auto& now = exam_.snapshot.taken_at;
    const std::optional<Duration> age =
        now && progress.oldest_unread ? *now - *progress.oldest_unread : progress.lag_ms;
    if (!limit || !age || in_seconds(*age) < warned_share * in_seconds(*limit)) return;
    const Duration left = from_seconds(in_seconds(*limit - *age) / shortfall);
    if (left > std::max(loss_horizon, *limit / 4)) return;
    loss.left = std::min(loss.left, left);
    const Duration wanted = std::max({2 * *limit, std::min(3 * *age, *age + 24h), *age * 3 / 2});
    loss.needed.age = wanted < 1h    ? Duration(std::chrono::ceil<std::chrono::minutes>(wanted))
                      : wanted < 48h ? Duration(std::chrono::ceil<std::chrono::hours>(wanted))
                                     : Duration(std::chrono::ceil<std::chrono::days>(wanted));
  }

  void add_loss_by_size(RecordLoss& loss, double shortfall, const PartitionObservation& log) const {
    const std::optional<std::int64_t>& limit = cleanup_->retention.bytes;
    if (!limit || cleanup_->tiered || !log.size_bytes || !log.start_offset ||
        log.end_offset <= log.start_offset) {
      return;
    }
    const double share = static_cast<double>(*loss.progress->lag) /
                         static_cast<double>(*log.end_offset - *log.start_offset);
    const double unread = std::min(share, 1.0) * static_cast<double>(*log.size_bytes);
    const double room = static_cast<double>(*limit) - unread;
    const double growth = static_cast<double>(log.bytes_in_per_second.value_or(0)) * shortfall;
    // With no writes to push them out, records that fill the limit stay in the last segment.
    if (unread < warned_share * static_cast<double>(*limit) || growth <= 0) return;
    const Duration left = from_seconds(room / growth);
    if (left > loss_horizon) return;
    loss.left = std::min(loss.left, left);
    const double wanted = std::max(2 * static_cast<double>(*limit), 4 * unread);
    loss.needed.bytes = std::llround(std::ceil(std::min(wanted, 1e18) / mebibyte)) * mebibyte;
  }

  /// "It has 2 members, but its offsets have stood still for at least 2m."
  std::string how_it_reads(const GroupProgress& progress) const {
    const std::string members =
        group_.members > 0 ? counted(*group_.members, "member") : "no members";
    const auto& written = exam_.snapshot.observed.at(progress.name()).records_in_per_second;
    if (progress.advancing == true && progress.records_per_second && written) {
      return fmt::format("It has {}, and reads {} records a second of {}, where {} are written.",
                         members, *progress.records_per_second, to_string(progress.name()),
                         *written);
    }
    if (progress.advancing != false || !progress.still_for_ms) return "It has " + members + ".";
    return fmt::format("It has {}, {} its offset has stood still for at least {}.", members,
                       group_.members > 0 ? "but" : "and", roughly(*progress.still_for_ms));
  }

  static std::string how_far_behind(const GroupProgress& worst, std::int64_t lag) {
    return fmt::format(
        "It is {} behind{}", counted(lag, "record"),
        worst.lag_ms ? fmt::format(", and the oldest has waited {}", roughly(*worst.lag_ms)) : "");
  }

  std::string group_command(std::string_view action, std::string_view rest) const {
    return exam_.commands.regent(
        fmt::format("groups {} {} {}", action, flag("--group", group_.name), rest));
  }

  /// "--topic orders:0,2"
  std::string topic_flag(const std::vector<TopicPartition>& partitions) const {
    std::vector<std::string> numbers;
    numbers.reserve(partitions.size());
    for (const TopicPartition& name : partitions) numbers.push_back(std::to_string(name.partition));
    return flag("--topic", topic_.name + ":" + join(numbers, ","));
  }

  WayOut keeping_longer(const Retention& needed) const {
    const Retention& limits = cleanup_->retention;
    const Duration longer = needed.age ? *needed.age - limits.age.value_or(*needed.age) : 0ms;
    const std::int64_t larger = needed.bytes ? *needed.bytes - limits.bytes.value_or(0) : 0;
    std::optional<double> space = 0;
    for (PartitionIndex index = 0; index < std::ssize(topic_.partitions) && space; ++index) {
      const auto log = exam_.snapshot.observed.find({topic_.name, index});
      const bool is_known = log != exam_.snapshot.observed.end() && log->second.bytes_in_per_second;
      const double rate = is_known ? static_cast<double>(*log->second.bytes_in_per_second) : 0;
      *space += std::max(rate * in_seconds(longer), static_cast<double>(larger)) *
                static_cast<double>(topic_.partitions[index].replicas.size());
      if (!is_known && needed.age) space.reset();
    }
    std::vector<std::string> settings, words;
    if (needed.age) settings.push_back(fmt::format("retention.ms={}", needed.age->count()));
    if (needed.age) words.push_back(format_duration(*needed.age));
    if (needed.bytes) settings.push_back(fmt::format("retention.bytes={}", *needed.bytes));
    if (needed.bytes) words.push_back(format_bytes(*needed.bytes) + " a partition");
    return {.description = fmt::format("Keep the records for longer ({})", join(words, " or ")),
            .cost = !space       ? "needs more disk; how much is unknown"
                    : *space < 1 ? "needs no more disk while nothing is written"
                                 : fmt::format("needs about {} more, over all replicas",
                                               format_bytes(std::llround(std::min(*space, 1e18)))),
            .command = exam_.commands.set_topic_config(topic_.name, join(settings, ","))};
  }

  std::string retention_in_words() const {
    const Retention& limits = cleanup_->retention;
    std::vector<std::string> words;
    if (limits.age) words.push_back(format_duration(*limits.age));
    if (limits.bytes) words.push_back(format_bytes(*limits.bytes) + " a partition");
    return words.empty() ? "unlimited" : join(words, " or ");
  }

  Finding loss_finding() const {
    const RecordLoss& worst = *std::ranges::min_element(losses_, {}, &RecordLoss::left);
    Finding finding{.code = FindingCode::consumer_losing_records,
                    .bites_in_ms = worst.left,
                    .group = group_.name};
    std::int64_t lag = 0;
    std::int64_t missed = 0;
    Retention needed;
    std::vector<TopicPartition> overtaken;
    for (const RecordLoss& loss : losses_) {
      finding.partitions.push_back(loss.progress->name());
      if (loss.missed > 0) overtaken.push_back(loss.progress->name());
      lag += *loss.progress->lag;
      missed += loss.missed;
      needed = {std::max(needed.age, loss.needed.age), std::max(needed.bytes, loss.needed.bytes)};
    }
    // Members that were not seen to commit in a few seconds may yet be catching up.
    const bool is_unsure = group_.briefly_watched && group_.members != 0 && missed == 0 &&
                           worst.progress->advancing != true;
    if (is_unsure || std::ranges::all_of(losses_, &RecordLoss::is_past)) {
      finding.severity = Severity::note;
    }
    finding.summary =
        missed > 0 ? fmt::format("Group {} has lost {} of {}", group_.name,
                                 counted(missed, "unread record"), topic_.name)
        : worst.left > 0ms
            ? fmt::format("Group {} will start losing unread records of {} in about {}",
                          group_.name, topic_.name, roughly(worst.left))
            : fmt::format("Group {} may lose unread records of {} at any moment", group_.name,
                          topic_.name);
    finding.evidence = {fmt::format("{}; retention is {}.", how_far_behind(*worst.progress, lag),
                                    retention_in_words()),
                        how_it_reads(*worst.progress)};
    if (missed == 0) {
      finding.evidence.emplace_back("Records go a segment at a time, so the loss may come later.");
    }
    if (needed.age || needed.bytes) finding.options.push_back(keeping_longer(needed));
    finding.options.push_back({.description = group_.members == 0 ? "Start its consumers"
                                              : worst.progress->advancing == true
                                                  ? "Add consumers, or make them faster"
                                                  : "Restart its consumers",
                               .cost = "loses nothing more if they catch up in time"});
    if (group_.members == 0) offer_giving_up(finding, overtaken, lag - missed);
    return finding;
  }

  void offer_giving_up(Finding& finding, const std::vector<TopicPartition>& overtaken,
                       std::int64_t unread) const {
    if (!overtaken.empty()) {
      finding.options.push_back(
          {.description = "Move it to the oldest records that are left",
           .cost = "loses nothing more, whereas auto.offset.reset=latest would skip those too",
           .command = group_command("--reset-offsets",
                                    topic_flag(overtaken) + " --to-earliest --execute")});
    }
    finding.options.push_back(
        {.description = "If it is done with the topic, delete its offsets there",
         .cost = "it forgets its place, before " + counted(unread, "unread record"),
         .command = group_command("--delete-offsets", flag("--topic", topic_.name)),
         .lossless = false,
         .records_lost = unread});
  }

  Finding stall_finding() const {
    const GroupProgress& worst = **std::ranges::max_element(stalled_, {}, &GroupProgress::lag_ms);
    Finding finding{.code = FindingCode::consumer_stalled,
                    .summary = fmt::format(
                        "Group {} {} stopped reading {}", group_.name,
                        group_.briefly_watched ? "seems to have" : "has",
                        stalled_.size() == topic_.partitions.size() ? topic_.name
                        : stalled_.size() == 1
                            ? to_string(worst.name())
                            : fmt::format("{} partitions of {}", stalled_.size(), topic_.name)),
                    .bites_in_ms = 0ms,
                    .group = group_.name};
    std::int64_t lag = 0;
    for (const GroupProgress* progress : stalled_) {
      finding.partitions.push_back(progress->name());
      lag += *progress->lag;
    }
    finding.evidence = {how_far_behind(worst, lag) + ", while writes go on.", how_it_reads(worst)};
    if (const auto& limit = cleanup_->retention.age;
        cleanups_.are_known() && limit > worst.lag_ms) {
      finding.evidence.push_back(fmt::format("Retention will start to take them in about {}.",
                                             roughly(*limit - *worst.lag_ms)));
    }
    if (group_.briefly_watched) {
      finding.severity = Severity::note;
      finding.evidence.emplace_back(
          "It may only commit seldom: run this again to compare. With Read on __consumer_offsets, "
          "doctor can mostly tell.");
    }
    const std::int64_t count = std::ssize(stalled_);
    finding.options = {
        {.description = "See which consumers hold those partitions, and restart them",
         .cost = "loses nothing, but what they read since their last commit is read again",
         .command = group_command("--describe", "--members --verbose")},
        {.description = "If they fail on a record, stop them and skip it",
         .cost = "the group never reads " + counted(count, "record"),
         .command = group_command("--reset-offsets",
                                  topic_flag(finding.partitions) + " --shift-by 1 --execute"),
         .lossless = false,
         .records_lost = count}};
    return finding;
  }

  Examination& exam_;
  TopicCleanups& cleanups_;
  const GroupActivity& group_;
  const Topic& topic_;
  const TopicCleanup* cleanup_ = nullptr;  ///< On the leader of the partition last added.
  std::vector<const GroupProgress*> stalled_;
  std::vector<RecordLoss> losses_;
};

/// Lists the checks that cannot be made, or not everywhere. False if none can be made at all.
bool can_check_groups(Examination& exam, const TopicCleanups& cleanups) {
  using enum FindingCode;
  const auto& activity = exam.snapshot.activity;
  const bool is_measured = activity && activity->groups && exam.snapshot.taken_at;
  const auto lacks_time = [](const GroupActivity& group) {
    return std::ranges::any_of(group.offsets, [&](const GroupProgress& progress) {
      if (!group.members || !progress.lag) return true;
      return progress.lag > most_marker_lag && !progress.lag_ms && !progress.oldest_unread;
    });
  };
  const std::int64_t untimed =
      is_measured ? std::ranges::count_if(*activity->groups, lacks_time) : 0;
  for (const FindingCode code : {consumer_losing_records, consumer_stalled, offsets_expiring}) {
    if (!is_measured) {
      exam.skip_unmeasured(code);
    } else if (!activity->group_gaps.empty()) {
      exam.skip(code, activity->group_gaps.front());
    } else if (code != consumer_stalled && !cleanups.are_known()) {
      exam.skip(code, "this client may not read the configs that set retention");
    } else if (untimed > 0) {
      exam.skip(code, fmt::format("the members or the lag of {} could not be read",
                                  counted(untimed, "group")));
    }
  }
  return is_measured;
}

}  // namespace

void check_consumers(Examination& exam) {
  TopicCleanups cleanups(exam.snapshot);
  if (!can_check_groups(exam, cleanups)) return;
  const Duration offsets_retention = group_settings(exam.metadata, {}, {}).offsets_retention;
  for (const GroupActivity& group : *exam.snapshot.activity->groups) {
    // kafka-console-consumer.sh makes up such a name for each run, and never uses it again.
    if (group.members == 0 && group.name.starts_with("console-consumer-")) continue;
    for (auto next = group.offsets.begin(); next != group.offsets.end();) {
      const Topic& topic = *exam.metadata.topic(next->topic);
      TopicReading reading(exam, cleanups, group, topic);
      for (; next != group.offsets.end() && next->topic == topic.name; ++next) reading.add(*next);
      reading.report();
    }
    if (cleanups.are_known()) check_offset_expiry(exam, group, offsets_retention);
  }
}

}  // namespace regent
