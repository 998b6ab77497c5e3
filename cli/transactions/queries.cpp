// What the subcommands ask of the cluster, by their flags.

#include "admin/diagnose/transaction_words.h"
#include "admin/wording/wording.h"
#include "cli/framework/checks.h"
#include "cli/framework/connection.h"
#include "cli/framework/units.h"
#include "cli/transactions/transactions.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

Result<std::shared_ptr<RecordsBackend>> records_with_transactions(Context& context) {
  REGENT_ASSIGN(backend, context.backend());
  REGENT_TRY(require_transactions(backend->identity().kind));
  return records_of(context);
}

Result<std::optional<std::int64_t>> long_number(const Arguments& args, const TextFlag& flag) {
  const std::optional<std::string> text = args[flag];
  const auto number = text ? parse_integer(trim(*text)) : std::nullopt;
  if (!text || number >= 0) return number;
  return usage_error("{}: '{}' is not a whole number of 0 or more", flag.name, printable(*text));
}

Result<TopicPartition> named_partition(const Arguments& args, RecordsBackend& records) {
  TopicPartition name{args[transaction_flags::topic], args[transaction_flags::partition]};
  REGENT_ASSIGN(directory, records.topics(std::set{name.topic}));
  if (const Status exists = directory.check(name); !exists) {
    return with_topic_suggestion(records, name.topic, exists.error());
  }
  return name;
}

Result<std::set<TopicPartition>> partitions_to_search(Context& context) {
  const Arguments& args = context.args();
  const std::optional<std::string> topic = args[flags::topic];
  const std::optional<PartitionIndex> only = args[transaction_flags::only_partition];
  const std::optional<BrokerId> broker = args[transaction_flags::broker_id];
  REGENT_ASSIGN(snapshot, snapshot_of_named_topic(context, false));
  if (broker && snapshot.metadata.broker(*broker) == nullptr) {
    return fail(ErrorCode::unknown_broker, "there is no broker {}", *broker);
  }
  if (only && snapshot.metadata.partition(TopicPartition{*topic, *only}) == nullptr) {
    return fail(ErrorCode::unknown_partition, "there is no partition {}-{}", printable(*topic),
                *only);
  }
  std::set<TopicPartition> partitions;
  snapshot.metadata.for_each_partition(
      [&](const Topic& each, PartitionIndex index, const PartitionState& state) {
        if (only.value_or(index) != index || (broker && !contains(state.replicas, *broker))) return;
        partitions.insert(partitions.end(), {each.name, index});
      });
  return partitions;
}

ExitCode conclude(Context& context, EndingOutput output, const Json& document,
                  std::string_view done, std::string_view would) {
  if (output == EndingOutput::printed) context.print("{}", context.dry_run() ? would : done);
  if (context.dry_run()) context.note("Dry run: nothing was changed.");
  return context.succeed(document);
}

std::string price_of_termination(const TransactionRecord& record) {
  const std::string fence = fmt::format(
      "This fences '{}', whose application must restart if it is running", record.transactional_id);
  if (record.state == "Ongoing") {
    return fmt::format("{}, and drops the uncommitted records of its transaction in {}.", fence,
                       list_partitions(record.partitions));
  }
  return fence + (record.state == "PrepareCommit"
                      ? ". Its transaction is being committed, and still will be."
                      : ". It has no transaction under way to drop.");
}

}  // namespace

Result<TransactionList> listed_transactions(Context& context) {
  TransactionFilter filter{.id_pattern = context.args()[transaction_flags::id_pattern]};
  if (const auto text = context.args()[transaction_flags::duration_filter]) {
    const auto number = parse_integer(trim(*text));
    const Result<Duration> duration = number ? Duration(*number) : parse_duration(*text);
    if (!duration) return usage_error("--duration-filter: {}", duration.error().message);
    if (*duration >= 0ms) filter.longer_than_ms = *duration;
  }
  REGENT_ASSIGN(records, records_with_transactions(context));
  return records->list_transactions(filter);
}

Result<TransactionRecord> named_transaction(Context& context) {
  REGENT_ASSIGN(records, records_with_transactions(context));
  const std::string id = context.args()[transaction_flags::id];
  return records->describe_transaction(id);
}

Result<std::vector<ActiveProducer>> named_partitions_producers(Context& context) {
  REGENT_ASSIGN(records, records_with_transactions(context));
  REGENT_ASSIGN(name, named_partition(context.args(), *records));
  return records->producers(name, context.args()[transaction_flags::broker_id]);
}

Result<HangingTransactions> hanging_transactions(Context& context,
                                                 std::optional<Duration> default_idle) {
  const Arguments& args = context.args();
  REGENT_TRY(args.needs(transaction_flags::only_partition, {flags::topic}));
  REGENT_ASSIGN(records, records_with_transactions(context));
  REGENT_ASSIGN(partitions, partitions_to_search(context));
  REGENT_ASSIGN(open, records->open_transactions(partitions, args[transaction_flags::broker_id]));
  const auto minutes = args[transaction_flags::idle_minutes];
  const auto least_idle = minutes ? std::optional<Duration>(*minutes * 1min) : default_idle;
  HangingTransactions hanging{.gaps = by_cause(open.failures)};
  const WallTime now = wall_clock_now();
  for (OpenTransaction& each : open.found) {
    if (each.is_known_to_coordinator()) continue;
    if (least_idle && each.last_write && now - *each.last_write <= *least_idle) continue;
    if (each.standing == TransactionStanding::hanging) {
      hanging.found.push_back(std::move(each));
      continue;
    }
    hanging.gaps.push_back(fail(ErrorCode::failed,
                                "the transaction at offset {} of {} may hang: {}",
                                each.start_offset, printable(to_string(each.name())), each.doubt));
  }
  return hanging;
}

Result<ExitCode> run_abort(Context& context, EndingOutput output) {
  using namespace transaction_flags;
  const Arguments& args = context.args();
  REGENT_ASSIGN(offset, long_number(args, start_offset));
  REGENT_ASSIGN(producer, long_number(args, producer_id));
  if (!offset && !producer) return usage_error("give --start-offset or --producer-id");
  REGENT_ASSIGN(records, records_with_transactions(context));
  REGENT_ASSIGN(name, named_partition(args, *records));
  REGENT_ASSIGN(planned, records->plan_abort({name, offset, producer, args[producer_epoch]}));
  const Json document = abort_json(planned, context.dry_run());
  const std::string place =
      fmt::format("the transaction at offset {} of {}", planned.start_offset, to_string(name));
  context.explain("{} is hanging: {}.", printable(capitalised(place)),
                  printable(why_it_hangs(planned)));
  const std::string price = printable(price_of_abort(planned));
  REGENT_TRY(context.confirm(fmt::format("This {}.", price), document));
  if (!context.dry_run()) REGENT_TRY(records->abort_hanging(planned));
  return conclude(context, output, document,
                  fmt::format("Aborted {}. That {}.", printable(place), price),
                  fmt::format("Would abort {}. That {}.", printable(place), price));
}

Result<ExitCode> run_force_termination(Context& context, EndingOutput output) {
  REGENT_ASSIGN(records, records_with_transactions(context));
  const std::string id = context.args()[transaction_flags::id_to_end];
  REGENT_ASSIGN(record, records->describe_transaction(id));
  const Json document = termination_json(record, context.dry_run());
  const std::string price = printable(price_of_termination(record));
  REGENT_TRY(context.confirm(price, document));
  if (!context.dry_run()) REGENT_TRY(records->fence_producer(id));
  return conclude(context, output, document,
                  fmt::format("Fenced '{}'; it has no transaction open now.", printable(id)),
                  price);
}

}  // namespace regent
