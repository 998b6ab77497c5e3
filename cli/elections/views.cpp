#include "cli/elections/elections.h"

#include <algorithm>

#include "admin/operations/elections.h"
#include "admin/snapshot_json/document.h"
#include "admin/wording/wording.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

std::string partition_label(const ElectionOutcome& outcome) {
  return printable(to_string(TopicPartition{outcome.topic, outcome.partition}));
}

/// A lower bound on what the chosen leader costs; none when unknown.
std::optional<std::int64_t> chosen_loss(const ElectionOutcome& outcome,
                                        const ElectLeaders& request) {
  if (outcome.result != ElectionResult::elected || request.type == ElectionType::preferred)
    return 0;
  if (request.reset_empty && outcome.watermark && outcome.watermark->offset > 0) {
    return outcome.watermark->offset;
  }
  for (const Candidate& candidate : outcome.candidates) {
    if (candidate.broker == outcome.leader) return candidate.records_lost;
  }
  return std::nullopt;
}

std::string preview_of(const ElectionOutcome& outcome, const ElectLeaders& request) {
  const std::string name = partition_label(outcome);
  if (has_failed(outcome)) {
    return fmt::format("{}: cannot be elected: {}\n", name, printable(outcome.message));
  }
  if (outcome.result == ElectionResult::not_needed) {
    return fmt::format("{}: broker {} leads already\n", name, *outcome.leader);
  }
  if (request.reset_empty) {
    const auto lost = chosen_loss(outcome, request);
    return fmt::format(
        "{}: would start again empty on broker {}, and lose every record in it ({})\n", name,
        *outcome.leader,
        lost ? fmt::format("at least {}, as of {}", *lost,
                           format_local_time(outcome.watermark->time))
             : "how many is unknown");
  }
  std::string text = fmt::format("{}: would elect broker {}\n", name, *outcome.leader);
  for (const Candidate& candidate : outcome.candidates) {
    text += fmt::format("  {} broker {} {}; {}\n", candidate.broker == outcome.leader ? '*' : ' ',
                        candidate.broker,
                        describe_loss(candidate, outcome.watermark, format_local_time),
                        describe_log(candidate.log));
  }
  const auto chosen = std::ranges::find(outcome.candidates, *outcome.leader, &Candidate::broker);
  if (!request.broker && chosen != outcome.candidates.end() &&
      chosen->log < outcome.candidates.front().log) {
    text += fmt::format(
        "  Kafka takes the first replica that is up, not the longest log. For broker {} to win, "
        "first stop those listed before it.\n",
        outcome.candidates.front().broker);
  }
  return text;
}

}  // namespace

std::string election_lines(const Elections& elections, ElectionType type,
                           const ElectDialect& dialect) {
  const std::string_view election = dialect.election_name(type);
  std::vector<std::string> elected;
  std::vector<std::string> already_elected;
  std::string failures;
  for (const ElectionOutcome& outcome : elections.partitions) {
    if (!has_failed(outcome)) {
      (outcome.result == ElectionResult::elected ? elected : already_elected)
          .push_back(partition_label(outcome));
      continue;
    }
    failures += fmt::format("Error completing {} for partition: {}: {}{}\n", election,
                            partition_label(outcome), dialect.exception_prefix(outcome.result),
                            printable(outcome.message));
  }
  std::string text;
  if (!elected.empty()) {
    text +=
        fmt::format("Successfully completed {} for partitions {}\n", election, join(elected, ", "));
  }
  if (!already_elected.empty()) {
    text += fmt::format("{} replica already elected for partitions {}\n",
                        dialect.replica_adjective(), join(already_elected, ", "));
  }
  return text + failures;
}

std::string election_preview(const Elections& elections, const ElectLeaders& request) {
  std::string text;
  for (const ElectionOutcome& outcome : elections.partitions) text += preview_of(outcome, request);
  return text;
}

std::optional<std::string> loss_sentence(const Elections& elections, const ElectLeaders& request) {
  std::vector<TopicPartition> names;
  std::int64_t lost = 0;
  for (const ElectionOutcome& outcome : elections.partitions) {
    if (outcome.result != ElectionResult::elected) continue;
    names.push_back({outcome.topic, outcome.partition});
    lost += chosen_loss(outcome, request).value_or(0);
  }
  if (names.empty()) return std::nullopt;
  return fmt::format(
      "{} {} loses {}.", request.reset_empty ? "Resetting" : "An unclean election of",
      name_partitions(names),
      lost > 0 ? "at least " + counted(lost, "record") : "an unknown number of records");
}

Json elections_json(const Elections& elections, const ElectLeaders& request, bool held) {
  Json partitions = Json::array();
  for (const ElectionOutcome& outcome : elections.partitions) {
    Json entry = as_json(outcome);
    if (!held && outcome.result == ElectionResult::elected) entry["result"] = "would_elect";
    entry["leader"] = raw(outcome.leader.value_or(no_broker_id));
    entry["records_lost"] = as_json(chosen_loss(outcome, request));
    partitions.push_back(std::move(entry));
  }
  return partitions;
}

}  // namespace regent
