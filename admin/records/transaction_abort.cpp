#include "admin/records/transaction_abort.h"

#include "admin/records/log_offsets.h"
#include "admin/records/open_transactions.h"
#include "admin/records/topic_directory.h"
#include "admin/records/transactions.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"
#include "cluster/wire/init_producer_id.h"

namespace regent {
namespace {

/// A broker that has just become a coordinator lists nothing for a moment, before it starts to
/// load. Two looks this far apart do not both fall into that moment.
constexpr Duration between_looks = 1s;
/// The coordinator answers a fence only once every partition has its marker.
constexpr Duration least_fence_wait = 15s;

Error no_such_transaction(const AbortTarget& target, const std::vector<OpenTransaction>& others) {
  std::vector<std::string> open;
  open.reserve(others.size());
  for (const OpenTransaction& each : others) {
    open.push_back(fmt::format("producer {} (epoch {}) from offset {}", each.producer_id,
                               each.producer_epoch, each.start_offset));
  }
  return fail(ErrorCode::not_found, "{} has no {}open transaction{}",
              printable(to_string(target.partition)), open.empty() ? "" : "such ",
              open.empty() ? "" : "; it has " + join_some(open));
}

Status require_hanging(const OpenTransaction& transaction) {
  if (transaction.standing == TransactionStanding::hanging) return {};
  if (transaction.standing == TransactionStanding::unknown) {
    return fail(ErrorCode::unsafe,
                "it cannot be told whether the transaction is hanging ({}). If a coordinator "
                "committed it later, only part of it would count, so nothing was aborted",
                printable(transaction.doubt));
  }
  const std::string id = printable(transaction.record->transactional_id);
  if (transaction.standing == TransactionStanding::ending) {
    return fail(ErrorCode::unsafe,
                "the transaction is not hanging: broker {} is ending it ('{}' is in {}). If that "
                "lasts, one of its partitions takes no writes; see regent doctor",
                transaction.record->coordinator, id, printable(transaction.record->state));
  }
  return fail(ErrorCode::unsafe,
              "the transaction is not hanging: '{}' may still commit it, and would then lose the "
              "records in this partition alone. To abort all of it, use forceTerminateTransaction "
              "--transactionalId {}",
              id, shell_word(id));
}

Status write_abort_marker(const RetryingClient& kafka, const OpenTransaction& transaction) {
  const TopicPartition name = transaction.name();
  REGENT_ASSIGN(directory, TopicDirectory::read_for(kafka.client, {name}));
  REGENT_ASSIGN(leader, directory.leader_of(name));
  // The marker has the transaction's own epoch, so the leader refuses it once a later producer has
  // written. A partition that has seen no marker knows no coordinator epoch, and takes any.
  wire::WriteTxnMarkersRequest request;
  request.markers.push_back(
      {.producer_id = transaction.producer_id,
       .producer_epoch = static_cast<std::int16_t>(transaction.producer_epoch),
       .coordinator_epoch = std::max(transaction.coordinator_epoch, 0)});
  add_by_topic(request.markers[0].topics, name.topic, name.partition);
  REGENT_ASSIGN(response, kafka.client.ask(leader, request));
  Status written = fail(ErrorCode::failed, "broker {} left the marker out of its answer", leader);
  for (const auto& marker : response.markers) {
    for_each_partition(marker.topics, [&](const TopicPartition&, const auto& answer) {
      written = kafka_status(answer.error, "write the abort marker");
    });
  }
  return written;
}

}  // namespace

Result<OpenTransaction> plan_abort(const RetryingClient& kafka, const AbortTarget& target) {
  const OpenTransactions open = find_open_transactions(kafka, {target.partition});
  if (!open.failures.empty()) return joined_by_cause(open.failures);
  const auto found = std::ranges::find_if(open.found, [&](const OpenTransaction& each) {
    return target.start_offset.value_or(each.start_offset) == each.start_offset &&
           target.producer_id.value_or(each.producer_id) == each.producer_id &&
           target.producer_epoch.value_or(each.producer_epoch) == each.producer_epoch;
  });
  if (found == open.found.end()) return no_such_transaction(target, open.found);
  REGENT_TRY(require_hanging(*found));
  return *found;
}

Status require_no_fence(const OpenTransaction& transaction) {
  if (!transaction.needs_fence()) return {};
  return fail(ErrorCode::unsafe, "its producer can still write, so nothing was aborted; try again");
}

Status abort_hanging(const RetryingClient& kafka, const OpenTransaction& planned) {
  const AbortTarget target{planned.name(), planned.start_offset, planned.producer_id,
                           planned.producer_epoch};
  std::this_thread::sleep_for(between_looks);
  REGENT_ASSIGN(current, plan_abort(kafka, target));
  if (current.needs_fence() && planned.needs_fence()) {
    REGENT_TRY(fence_producer(kafka, current.record->transactional_id));
    const Result<OpenTransaction> fenced = plan_abort(kafka, target);
    if (!fenced && fenced.error().code == ErrorCode::not_found) {
      return fail(ErrorCode::failed,
                  "its producer wrote to the partition just before it was fenced. That ended the "
                  "transaction, which may have been committed; nothing hangs there now");
    }
    REGENT_TRY(fenced);
    current = *fenced;
  }
  REGENT_TRY(require_no_fence(current));
  return write_abort_marker(kafka, current);
}

Status fence_producer(const RetryingClient& kafka, const std::string& transactional_id) {
  const std::string action = fmt::format("fence '{}'", printable(transactional_id));
  for (Rounds rounds(std::max(kafka.retry_time, least_fence_wait)); rounds.next();) {
    REGENT_ASSIGN(record, describe_transactions(kafka, {transactional_id}).at(transactional_id));
    const wire::InitProducerIdRequest request{transactional_id,
                                              static_cast<std::int32_t>(record.timeout_ms.count())};
    REGENT_ASSIGN(response, kafka.client.ask(record.coordinator, request));
    if (!is_retriable(response.error)) return kafka_status(response.error, action);
  }
  return fail(ErrorCode::timed_out,
              "the coordinator of '{}' is still ending its transaction, as when one of its "
              "partitions takes no writes; see regent doctor",
              printable(transactional_id));
}

}  // namespace regent
