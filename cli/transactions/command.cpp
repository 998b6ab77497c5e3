#include "admin/diagnose/transaction_words.h"
#include "admin/wording/wording.h"
#include "cli/transactions/transactions.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

std::string time_ago(std::optional<WallTime> time) {
  if (!time) return "-";
  const auto age = std::chrono::floor<std::chrono::seconds>(wall_clock_now() - *time);
  if (age < 1s) return format_local_time(*time);
  return fmt::format("{} ({} ago)", format_local_time(*time), format_duration(age));
}

Result<ExitCode> run_transaction_list(Context& context) {
  REGENT_ASSIGN(list, listed_transactions(context));
  std::ranges::sort(list.transactions, {}, &ListedTransaction::transactional_id);
  Rows rows{{"TRANSACTIONAL-ID", "STATE", "PRODUCER", "COORDINATOR"}};
  for (const ListedTransaction& each : list.transactions) {
    rows.push_back({each.transactional_id, each.state, std::to_string(each.producer_id),
                    std::to_string(raw(each.coordinator))});
  }
  context.write(format_table(rows));
  context.succeed(transaction_list_json(list));
  return context.report_gaps(list.gaps);
}

Result<ExitCode> run_transaction_description(Context& context) {
  REGENT_ASSIGN(record, named_transaction(context));
  const bool is_open = record.state == "Ongoing" || record.state.starts_with("Prepare");
  const auto names = texts_of(record.partitions, [](auto& it) { return to_string(it); });
  context.write(format_table(
      {{"transactional id", record.transactional_id},
       {"state", record.state},
       {"producer", fmt::format("{}, epoch {}", record.producer_id, record.producer_epoch)},
       {"coordinator", fmt::format("broker {}", record.coordinator)},
       {"timeout", format_duration(record.timeout_ms)},
       {is_open ? "began" : "last began", time_ago(record.started)},
       {"partitions", names.empty() ? "-" : join(names, ", ")}}));
  return context.succeed(described_transaction_json(record));
}

Result<ExitCode> run_producer_description(Context& context) {
  REGENT_ASSIGN(producers, named_partitions_producers(context));
  std::ranges::sort(producers, {}, &ActiveProducer::id);
  Rows rows{{"PRODUCER", "EPOCH", "LAST-SEQUENCE", "LAST-WRITE", "OPEN-FROM-OFFSET"}};
  for (const ActiveProducer& each : producers) {
    const bool is_open = each.transaction_start >= 0;
    rows.push_back({std::to_string(each.id), std::to_string(each.epoch),
                    std::to_string(each.last_sequence), time_ago(last_write_time(each)),
                    is_open ? std::to_string(each.transaction_start) : "-"});
  }
  context.write(format_table(rows));
  return context.succeed(as_json(producers_document(producers)));
}

Result<ExitCode> run_hanging_search(Context& context) {
  REGENT_ASSIGN(hanging, hanging_transactions(context, std::nullopt));
  Rows rows{
      {"PARTITION", "START-OFFSET", "HOLDS-BACK", "PRODUCER", "LAST-WRITE", "TRANSACTIONAL-ID"}};
  for (const OpenTransaction& each : hanging.found) {
    const auto held = each.records_held();
    rows.push_back({to_string(each.name()), std::to_string(each.start_offset),
                    held ? std::to_string(*held) : "?", std::to_string(each.producer_id),
                    time_ago(each.last_write), each.record ? each.record->transactional_id : "-"});
  }
  if (!hanging.found.empty()) {
    context.write(format_table(rows));
    context.note("To see what aborting {} drops: regent {} --dry-run {}",
                 agreeing(hanging.found, "it", "the first"),
                 printable(abort_words(hanging.found.front())), context.connection_flags());
  } else if (hanging.gaps.empty()) {
    context.print("No transaction is hanging.");
  }
  context.succeed({{"action", "find-hanging"},
                   {"hanging", as_json(hanging.found)},
                   {"gaps", as_json(hanging.gaps)}});
  const ExitCode code = context.report_gaps(hanging.gaps);
  return hanging.found.empty() ? code : ExitCode::problem;
}

}  // namespace

Command transactions_command() {
  using namespace transaction_flags;
  const CommonOptions reads{.cluster = true};
  const CommonOptions changes{.cluster = true, .dry_run = true, .yes = true};
  return {
      .name = "transactions",
      .summary = "List and describe Apache Kafka's transactions, and end stuck ones",
      .examples = {"regent transactions list", "regent transactions find-hanging"},
      .subcommands = {
          {.name = "list",
           .summary = "List the transactional ids and their states",
           .common = reads,
           .flags = {duration_filter, id_pattern},
           .examples = {"regent transactions list --duration-filter 5m"},
           .run = run_transaction_list},
          {.name = "describe",
           .summary = "Show what the coordinator knows of one transactional id",
           .common = reads,
           .flags = {id},
           .examples = {"regent transactions describe --transactional-id billing-1"},
           .run = run_transaction_description},
          {.name = "describe-producers",
           .summary = "List the producers that a partition remembers",
           .common = reads,
           .flags = {topic, partition, broker_id},
           .examples = {"regent transactions describe-producers --topic orders --partition 0"},
           .run = run_producer_description},
          {.name = "find-hanging",
           .summary = "Find open transactions that no coordinator will end",
           .description =
               "Searches every partition unless told otherwise. Exits 4 if it finds one.",
           .common = reads,
           .flags = {flags::topic.with_help("Only this topic"), only_partition, broker_id,
                     idle_minutes},
           .examples = {"regent transactions find-hanging --topic orders"},
           .run = run_hanging_search},
          {.name = "abort",
           .summary = "Abort a hanging transaction in one partition",
           .description = "Shows what that drops, and then needs --yes. It refuses a transaction "
                          "that a\ncoordinator may still commit.",
           .common = changes,
           .flags = {topic, partition, start_offset, producer_id, producer_epoch,
                     coordinator_epoch},
           .examples = {"regent transactions abort --topic orders --partition 0 --start-offset 17"},
           .run = [](Context& context) { return run_abort(context, EndingOutput::printed); }},
          {.name = "forceTerminateTransaction",
           .summary = "Fence a producer, and abort its transaction in every partition",
           .common = changes,
           .flags = {id_to_end},
           .examples =
               {"regent transactions forceTerminateTransaction --transactionalId billing-1"},
           .run = [](Context& context) {
             return run_force_termination(context, EndingOutput::printed);
           }}}};
}

}  // namespace regent
