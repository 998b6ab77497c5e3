// Transactions that keep read_committed consumers waiting.

#include <algorithm>

#include "admin/diagnose/signal_checks.h"
#include "admin/diagnose/transaction_words.h"
#include "admin/snapshot/activity.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

/// Clients' default transaction.timeout.ms, which only a deliberate setting outlasts.
constexpr Duration long_transaction = 1min;
/// A stream processor may keep a transaction open from one checkpoint to the next, but it writes.
constexpr Duration long_idle_transaction = 5min;
constexpr std::int64_t many_stuck_records = 1000;
/// Brokers' default transaction.max.timeout.ms.
constexpr Duration longest_transaction = 15min;
/// A younger one may only seem to hang, while its coordinator moves.
constexpr Duration least_hanging_age = 10s;
/// A record is stamped a little before its transaction reaches the coordinator.
constexpr Duration record_time_slack = 10s;

/// One transaction, in all the partitions where it is open.
struct HeldPartitions {
  std::vector<const OpenTransaction*> parts;
  Duration open_for{};
  Duration idle_for{};      ///< Zero if that cannot be told.
  std::int64_t held = 0;    ///< Offsets from its start to the end of each partition.
  std::int64_t others = 0;  ///< At least this many of those are not its own.

  const OpenTransaction& first() const { return *parts.front(); }
};

HeldPartitions sum_up(std::vector<const OpenTransaction*> parts, WallTime now) {
  HeldPartitions sum{.parts = std::move(parts), .idle_for = Duration::max()};
  for (const OpenTransaction* part : sum.parts) {
    sum.held += part->records_held().value_or(0);
    if (part->records_held()) sum.others += *part->records_held() - *part->most_own_records();
    if (part->last_write) sum.idle_for = std::min(sum.idle_for, abs(now - *part->last_write));
  }
  const OpenTransaction& first = sum.first();
  const bool is_timed = first.is_known_to_coordinator() && first.record && first.record->started;
  sum.open_for = is_timed ? now - *first.record->started : sum.idle_for;
  // Records dated well before it began carry their events' times, and tell nothing of idleness.
  const bool has_event_times = sum.idle_for - record_time_slack > sum.open_for;
  sum.idle_for = has_event_times ? Duration() : std::min(sum.idle_for, sum.open_for);
  return sum;
}

std::optional<Severity> severity_of(const HeldPartitions& sum) {
  const TransactionStanding standing = sum.first().standing;
  if (standing == TransactionStanding::hanging) {
    return sum.idle_for >= least_hanging_age ? std::optional(Severity::warning) : std::nullopt;
  }
  if (sum.open_for < long_transaction) return std::nullopt;
  const bool holds_many = sum.others >= many_stuck_records;
  // Without its coordinator's word, its age rests on a timestamp that the producer chose.
  const bool is_bad = standing == TransactionStanding::unknown
                          ? sum.idle_for >= longest_transaction && holds_many
                          : sum.open_for >= longest_transaction ||
                                (sum.idle_for >= long_transaction &&
                                 (holds_many || sum.open_for >= long_idle_transaction));
  return is_bad ? Severity::warning : Severity::note;
}

void name_waiting_groups(const Examination& exam, const HeldPartitions& sum, Finding& finding) {
  std::map<TopicPartition, Offset> starts;
  for (const OpenTransaction* part : sum.parts) starts.emplace(part->name(), part->start_offset);
  const auto is_behind = [&](const GroupProgress& progress) {
    const auto start = starts.find(progress.name());
    return start != starts.end() && progress.committed <= start->second;
  };
  std::vector<std::string> groups;
  if (const auto& activity = exam.snapshot.activity; activity && activity->groups) {
    for (const GroupActivity& group : *activity->groups) {
      if (std::ranges::any_of(group.offsets, is_behind)) groups.push_back(group.name);
    }
  }
  if (!groups.empty()) {
    finding.evidence.push_back(
        fmt::format("{} {} {} at or before it.", agreeing(groups, "Group", "Groups"),
                    in_words(groups, 10), agreeing(groups, "stands", "stand")));
  }
  const auto is_offsets = [](const TopicPartition& name) { return name.topic == offsets_topic; };
  if (std::ranges::any_of(finding.partitions, is_offsets)) {
    finding.evidence.push_back(fmt::format(
        "In {} it also stops compaction, and consumers whose offsets it holds cannot start.",
        offsets_topic));
  }
}

/// Retention goes on, and deletes records that read_committed consumers could never reach.
void foresee_deletion(const Examination& exam, const HeldPartitions& sum, Finding& finding) {
  const OpenTransaction& first = sum.first();
  std::optional<Duration> shortest;
  for (const std::string& topic : topics_of(finding.partitions)) {
    const auto retention = settings_of(exam, *exam.metadata.topic(topic)).cleanup.retention;
    if (!retention || !retention->age) continue;
    shortest = std::min(shortest.value_or(*retention->age), *retention->age);
  }
  const bool ends_in_time = first.standing == TransactionStanding::running && first.record &&
                            shortest > first.record->timeout_ms;
  if (!shortest || ends_in_time || sum.open_for == Duration::max()) return;
  finding.bites_in_ms = std::max(*shortest - sum.open_for, Duration());
  finding.evidence.push_back(fmt::format(
      "Retention is {}, so the records behind it may be deleted unread {}.",
      format_duration(*shortest),
      finding.bites_in_ms > 0ms ? "in about " + roughly(*finding.bites_in_ms) : "at any time"));
}

void explain_hanging(const Examination& exam, const HeldPartitions& sum, Finding& finding) {
  finding.evidence.push_back(capitalised(why_it_hangs(sum.first())) + ".");
  for (const OpenTransaction* part : sum.parts) {
    finding.options.push_back({.description = "Abort it in " + to_string(part->name()),
                               .cost = price_of_abort(*part),
                               .command = exam.commands.regent(abort_words(*part) + " --yes"),
                               .lossless = false,
                               .records_lost = std::nullopt});
  }
}

void explain_running(const Examination& exam, const HeldPartitions& sum,
                     const TransactionRecord& record, Finding& finding) {
  const Duration left = record.timeout_ms - sum.open_for;
  if (left > 0ms) {
    finding.options.push_back(
        {.description = "Have its application commit or abort it, or wait for its timeout",
         .cost =
             fmt::format("loses nothing committed; consumers wait up to {} more", roughly(left))});
  }
  finding.options.push_back(
      {.description = "Abort all of it, and fence its producer",
       .cost = "drops its uncommitted records, and its application must restart; one that has "
               "checkpointed them, as Flink does, will not write them again",
       .command =
           exam.commands.regent(fmt::format("transactions forceTerminateTransaction {} --yes",
                                            flag("--transactionalId", record.transactional_id))),
       .lossless = false,
       .records_lost = std::nullopt});
}

void explain_standing(const Examination& exam, const HeldPartitions& sum, Finding& finding) {
  const OpenTransaction& first = sum.first();
  if (first.standing == TransactionStanding::hanging) return explain_hanging(exam, sum, finding);
  if (!first.is_known_to_coordinator() || !first.record) {
    finding.evidence.push_back(fmt::format("Whether it hangs is unknown: {}.", first.doubt));
    finding.options.push_back({.description = "Look again once that is mended",
                               .cost = "changes nothing",
                               .command = exam.commands.regent("transactions find-hanging")});
    return;
  }
  const TransactionRecord& record = *first.record;
  finding.evidence.push_back(fmt::format(
      "Broker {} has it as {}, with a timeout of {}.{}", record.coordinator, record.state,
      format_duration(record.timeout_ms),
      sum.idle_for > 0ms ? fmt::format(" It last wrote {} ago.", roughly(sum.idle_for)) : ""));
  if (first.standing == TransactionStanding::running) {
    return explain_running(exam, sum, record, finding);
  }
  finding.options.push_back(
      {.description = "See which partitions still lack its marker, and make them take writes",
       .cost = "loses nothing",
       .command = exam.commands.regent("transactions describe " +
                                       flag("--transactional-id", record.transactional_id))});
}

Finding transaction_finding(const Examination& exam, const HeldPartitions& sum, Severity severity) {
  Finding finding{.code = FindingCode::open_transaction, .severity = severity};
  std::vector<std::string> places;
  for (const OpenTransaction* part : sum.parts) {
    finding.partitions.push_back(part->name());
    places.push_back(fmt::format("offset {} of {}", part->start_offset, to_string(part->name())));
  }
  std::ranges::sort(finding.partitions);
  const OpenTransaction& first = sum.first();
  const bool has_age = sum.open_for != Duration::max();
  const bool hangs = first.standing == TransactionStanding::hanging;
  finding.summary =
      fmt::format("{} {}{}, and holds back {} in {}", capitalised(name_transaction(first)),
                  hangs ? "is hanging" : "has been open",
                  has_age && !hangs ? " for " + roughly(sum.open_for) : "",
                  counted(sum.held, "record"), name_partitions(finding.partitions));
  if (has_age) finding.since = *exam.snapshot.taken_at - sum.open_for;
  finding.evidence.push_back(
      fmt::format("Consumers with isolation.level=read_committed stop at {}.", in_words(places)));
  name_waiting_groups(exam, sum, finding);
  explain_standing(exam, sum, finding);
  foresee_deletion(exam, sum, finding);
  return finding;
}

}  // namespace

void check_transactions(Examination& exam) {
  constexpr FindingCode code = FindingCode::open_transaction;
  if (!exam.behaviour.has_transactions) return;
  const Signals* signals = signals_for(exam, code, SignalKind::transactions);
  if (signals == nullptr) return;
  const WallTime now = cluster_time(exam);
  std::map<std::pair<std::int64_t, TransactionStanding>, std::vector<const OpenTransaction*>> open;
  for (const OpenTransaction& each : signals->transactions) {
    if (exam.metadata.partition(each.name()) == nullptr) continue;
    open[{each.producer_id, each.standing}].push_back(&each);
    if (each.standing != TransactionStanding::unknown) continue;
    exam.skip(code, "whether a transaction hangs is unknown, since " + each.doubt);
  }
  for (auto& entry : open) {
    std::vector<const OpenTransaction*>& parts = entry.second;
    const std::optional<Severity> severity = severity_of(sum_up(parts, now));
    if (!severity) continue;
    std::erase_if(parts, [&](const auto* part) { return exam.ignores(code, part->topic); });
    if (parts.empty()) continue;
    exam.findings.push_back(transaction_finding(exam, sum_up(parts, now), *severity));
  }
}

}  // namespace regent
