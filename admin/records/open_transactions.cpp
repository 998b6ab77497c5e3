#include "admin/records/open_transactions.h"

#include "admin/records/log_offsets.h"
#include "admin/records/transactions.h"

namespace regent {
namespace {

/// The high watermark of each partition where read_committed consumers cannot reach it.
std::map<TopicPartition, Offset> held_back(const RetryingClient& kafka,
                                           const std::set<TopicPartition>& partitions,
                                           std::map<TopicPartition, Error>& failures) {
  // The end is read first, so that records arriving meanwhile do not look held back.
  const auto ends = look_up_offsets(kafka, partitions, wire::latest_timestamp);
  failures.merge(failures_in(ends));
  std::set<TopicPartition> written;
  for (const auto& [partition, end] : ends) {
    if (end && end->offset > 0) written.insert(written.end(), partition);
  }
  const auto stable =
      look_up_offsets(kafka, written, wire::latest_timestamp, wire::IsolationLevel::read_committed);
  failures.merge(failures_in(stable));
  std::map<TopicPartition, Offset> held;
  for (const auto& [partition, limit] : stable) {
    const Offset end = ends.at(partition)->offset;
    if (limit && limit->offset < end) held.emplace(partition, end);
  }
  return held;
}

OpenTransactions open_in(const RetryingClient& kafka, const std::set<TopicPartition>& partitions,
                         std::optional<BrokerId> replica) {
  const auto described = describe_producers(kafka, partitions, replica);
  OpenTransactions open{.failures = failures_in(described)};
  for (const auto& [partition, producers] : described) {
    if (!producers) continue;
    for (const ActiveProducer& producer : *producers) {
      if (producer.transaction_start < 0) continue;
      OpenTransaction& each = open.found.emplace_back(
          OpenTransaction{partition.topic, partition.partition, producer.id, producer.epoch,
                          producer.coordinator_epoch, producer.transaction_start});
      if (producer.last_sequence >= 0) each.written_in_epoch = producer.last_sequence + 1LL;
      each.last_write = last_write_time(producer);
    }
  }
  std::ranges::sort(open.found, {}, [](const OpenTransaction& each) {
    return std::tie(each.topic, each.partition, each.start_offset);
  });
  return open;
}

TransactionStanding standing_by(const TransactionRecord& record, const TopicPartition& partition) {
  if (record.state.starts_with("Prepare")) return TransactionStanding::ending;
  if (record.state == "Ongoing") {
    // The coordinator writes markers only to the partitions that it knows of.
    return std::ranges::binary_search(record.partitions, partition) ? TransactionStanding::running
                                                                    : TransactionStanding::hanging;
  }
  const bool is_over = record.state == "Empty" || record.state == "CompleteCommit" ||
                       record.state == "CompleteAbort";
  return is_over ? TransactionStanding::hanging : TransactionStanding::unknown;
}

/// What the coordinators say of some producers.
struct CoordinatorsView {
  std::map<std::int64_t, Result<TransactionRecord>> by_producer;
  /// Why the answers may be out of date, or a coordinator may be missing from them.
  Status is_whole;
};

CoordinatorsView ask_all_coordinators(const RetryingClient& kafka,
                                      const std::set<std::int64_t>& producers) {
  const auto before = coordinator_epochs(kafka);
  const TransactionList list =
      list_transactions(kafka, {.producer_ids = {producers.begin(), producers.end()}});
  std::set<std::string> ids;
  for (const ListedTransaction& each : list.transactions) ids.insert(each.transactional_id);
  const auto records = describe_transactions(kafka, ids);
  CoordinatorsView view;
  for (const ListedTransaction& each : list.transactions) {
    view.by_producer.emplace(each.producer_id, records.at(each.transactional_id));
  }
  const auto after = before ? coordinator_epochs(kafka) : before;
  if (!after) {
    view.is_whole = after.error();
  } else if (*after != *before) {
    view.is_whole = fail(ErrorCode::failed, "a transaction coordinator has just moved");
  } else if (!list.gaps.empty()) {
    view.is_whole = list.gaps.front();
  }
  return view;
}

void judge_transactions(const RetryingClient& kafka, std::vector<OpenTransaction>& transactions) {
  std::set<std::int64_t> producers;
  for (const OpenTransaction& each : transactions) producers.insert(each.producer_id);
  const CoordinatorsView view = ask_all_coordinators(kafka, producers);
  const Status all_visible =
      view.by_producer.size() < producers.size() ? require_all_ids_visible(kafka.client) : Status();
  for (OpenTransaction& each : transactions) {
    const auto known = view.by_producer.find(each.producer_id);
    Status proof = view.is_whole;
    if (known == view.by_producer.end()) {
      each.standing = TransactionStanding::hanging;
      if (proof) proof = all_visible;
    } else if (!known->second) {
      proof = known->second.error();
    } else {
      const TransactionRecord& record = *known->second;
      each.standing = standing_by(record, each.name());
      each.record = {record.transactional_id, record.coordinator, record.state,  record.producer_id,
                     record.producer_epoch,   record.timeout_ms,  record.started};
      // These are what a fence would abort. For the others they would only repeat the list.
      if (each.standing == TransactionStanding::hanging)
        each.record->partitions = record.partitions;
      if (each.standing == TransactionStanding::unknown) {
        proof = fail(ErrorCode::failed, "its coordinator has it as {}", record.state);
      }
    }
    if (proof || each.is_known_to_coordinator()) continue;
    each.standing = TransactionStanding::unknown;
    each.doubt = proof.error().message;
  }
}

/// A transaction that ended while the coordinators were being asked looks as if it were hanging.
/// So does one whose marker a follower has not yet copied, which is why the leaders are asked.
void drop_those_that_ended(const RetryingClient& kafka, OpenTransactions& open) {
  std::set<TopicPartition> suspect;
  for (const OpenTransaction& each : open.found) {
    if (!each.is_known_to_coordinator()) suspect.insert(each.name());
  }
  OpenTransactions again = open_in(kafka, suspect, std::nullopt);
  open.failures.merge(again.failures);
  const auto key_of = [](const OpenTransaction& each) {
    return std::tuple(each.name(), each.producer_id, each.start_offset);
  };
  std::set<std::tuple<TopicPartition, std::int64_t, Offset>> still_open;
  for (const OpenTransaction& each : again.found) still_open.insert(key_of(each));
  std::erase_if(open.found, [&](const OpenTransaction& each) {
    return !each.is_known_to_coordinator() && !still_open.contains(key_of(each));
  });
}

}  // namespace

OpenTransactions find_open_transactions(const RetryingClient& kafka,
                                        const std::set<TopicPartition>& partitions,
                                        std::optional<BrokerId> replica) {
  std::map<TopicPartition, Error> failures;
  std::map<TopicPartition, Offset> ends;
  if (!replica) ends = held_back(kafka, partitions, failures);
  OpenTransactions open = open_in(kafka, replica ? partitions : keys_in(ends), replica);
  open.failures.merge(failures);
  if (open.found.empty()) return open;
  for (OpenTransaction& each : open.found) {
    const auto end = ends.find(each.name());
    if (end != ends.end()) each.end_offset = std::max(end->second, each.start_offset);
  }
  judge_transactions(kafka, open.found);
  drop_those_that_ended(kafka, open);
  return open;
}

}  // namespace regent
