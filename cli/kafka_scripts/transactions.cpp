// kafka-transactions.sh, which takes its connection's flags before the subcommand.

#include "cli/transactions/transactions.h"

#include "cli/framework/program.h"
#include "cli/kafka_scripts/scripts.h"

namespace regent {
namespace {

/// As Kafka's ToolsUtils.prettyPrintTable: every cell is padded, and followed by a tab.
void write_tabbed_table(Context& context, Rows rows) {
  std::vector<std::size_t> widths(rows.front().size());
  // Java counts characters, so bytes that continue one take no room.
  const auto width_of = [](const std::string& cell) -> std::size_t {
    return std::ranges::count_if(cell, [](char byte) { return (byte & 0xc0) != 0x80; });
  };
  for (std::vector<std::string>& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      row[at] = printable(row[at]);
      widths[at] = std::max(widths[at], width_of(row[at]));
    }
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      text.append(row[at]).append(widths[at] - width_of(row[at]), ' ').push_back('\t');
    }
    text += '\n';
  }
  context.write(text);
}

std::vector<std::string> cells_of(const auto&... values) { return {fmt::format("{}", values)...}; }

Result<ExitCode> script_list(Context& context) {
  REGENT_ASSIGN(list, listed_transactions(context));
  if (!list.gaps.empty()) return list.gaps.front();
  Rows rows{{"TransactionalId", "Coordinator", "ProducerId", "TransactionState"}};
  for (const ListedTransaction& each : list.transactions) {
    rows.push_back(cells_of(each.transactional_id, each.coordinator, each.producer_id, each.state));
  }
  write_tabbed_table(context, std::move(rows));
  return ExitCode::ok;
}

Result<ExitCode> script_describe(Context& context) {
  REGENT_ASSIGN(record, named_transaction(context));
  const auto milliseconds = [&](WallTime from, WallTime to) {
    return record.started ? std::to_string((to - from).count()) : "None";
  };
  const WallTime started = record.started.value_or(WallTime());
  const auto names = texts_of(record.partitions, [](auto& it) { return to_string(it); });
  write_tabbed_table(
      context, {{"CoordinatorId", "TransactionalId", "ProducerId", "ProducerEpoch",
                 "TransactionState", "TransactionTimeoutMs", "CurrentTransactionStartTimeMs",
                 "TransactionDurationMs", "TopicPartitions"},
                cells_of(record.coordinator, record.transactional_id, record.producer_id,
                         record.producer_epoch, record.state, record.timeout_ms.count(),
                         milliseconds(WallTime(), started), milliseconds(started, wall_clock_now()),
                         join(names, ","))});
  return ExitCode::ok;
}

Result<ExitCode> script_describe_producers(Context& context) {
  REGENT_ASSIGN(producers, named_partitions_producers(context));
  Rows rows{{"ProducerId", "ProducerEpoch", "LatestCoordinatorEpoch", "LastSequence",
             "LastTimestamp", "CurrentTransactionStartOffset"}};
  for (const ActiveProducer& each : producers) {
    rows.push_back(cells_of(
        each.id, each.epoch, each.coordinator_epoch, each.last_sequence, each.last_timestamp,
        each.transaction_start < 0 ? "None" : std::to_string(each.transaction_start)));
  }
  write_tabbed_table(context, std::move(rows));
  return ExitCode::ok;
}

Result<ExitCode> script_find_hanging(Context& context) {
  if (!context.has(flags::topic) && !context.has(transaction_flags::broker_id)) {
    return usage_error("find-hanging needs --topic or --broker-id");
  }
  REGENT_ASSIGN(hanging, hanging_transactions(context, 15min));
  Rows rows{{"Topic", "Partition", "ProducerId", "ProducerEpoch", "CoordinatorEpoch", "StartOffset",
             "LastTimestamp", "Duration(min)"}};
  for (const OpenTransaction& each : hanging.found) {
    const WallTime last = each.last_write.value_or(WallTime(-1ms));
    rows.push_back(cells_of(each.topic, each.partition, each.producer_id, each.producer_epoch,
                            each.coordinator_epoch, each.start_offset,
                            last.time_since_epoch().count(), (wall_clock_now() - last) / 1min));
  }
  write_tabbed_table(context, std::move(rows));
  return context.report_gaps(hanging.gaps);
}

Result<ExitCode> script_terminate(Context& context) {
  Result<ExitCode> ended = run_force_termination(context, EndingOutput::silent);
  if (ended || ended.error().code != ErrorCode::not_found) return ended;
  // Kafka's script succeeds, having created the id.
  context.warn(ended.error().message);
  return ExitCode::ok;
}

Run script_for(std::string_view subcommand) {
  if (subcommand == "list") return script_list;
  if (subcommand == "describe") return script_describe;
  if (subcommand == "describe-producers") return script_describe_producers;
  if (subcommand == "find-hanging") return script_find_hanging;
  if (subcommand != "abort") return script_terminate;
  return [](Context& context) { return run_abort(context, EndingOutput::silent); };
}

}  // namespace

Result<ExitCode> run_kafka_transactions(Context& context) {
  std::vector<std::string> words = context.args().operands();
  const auto is_given = [&](std::string_view one, std::string_view other) {
    return std::ranges::count(words, one) + std::ranges::count(words, other) > 0;
  };
  if (is_given("-v", "--version")) {
    context.print("regent {}", REGENT_VERSION);
    return ExitCode::ok;
  }
  const bool wants_help = is_given("-h", "--help");
  // Each flag before the subcommand has a value, in the same word or the next.
  std::size_t at = 0;
  while (at < words.size() && words[at].starts_with('-')) {
    at += words[at].find('=') == std::string::npos ? 2 : 1;
  }
  const Command family = transactions_command();
  const auto found =
      std::ranges::find(family.subcommands, at < words.size() ? words[at] : "", &Command::name);
  StandIn script{.name = "kafka-transactions.sh"};
  const bool has_subcommand = found != family.subcommands.end();
  Command command = has_subcommand ? *found : family;
  command.common.output = false;
  const Invocation call{script.name + (has_subcommand ? " " + command.name : ""), &command,
                        &script};
  if (wants_help) {
    context.write(help_text(call));
    return ExitCode::ok;
  }
  if (!has_subcommand) {
    return usage_error("give one of the commands {}",
                       join(texts_of(family.subcommands, [](auto& it) { return it.name; }), ", "));
  }
  words.erase(words.begin() + static_cast<std::ptrdiff_t>(at));
  REGENT_ASSIGN(arguments, parse_arguments(call, words));
  script.run = script_for(command.name);
  return run_parsed(call, std::move(arguments));
}

}  // namespace regent
