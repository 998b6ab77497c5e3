#include "admin/records/documents.h"

#include "cluster/base/json.h"

namespace regent {
namespace {

Json outcome_json(const Status& outcome) { return outcome ? Json() : as_json(outcome.error()); }

Json partition_lag_json(const ConsumerGroup& group, const PartitionLag& lag) {
  Json entry = as_json(lag.partition);
  entry["committed"] = lag.committed ? Json(lag.committed->offset) : Json();
  entry["leader_epoch"] = lag.committed ? as_json(lag.committed->leader_epoch) : Json();
  entry["log_start"] = lag.log ? Json(lag.log->start) : Json();
  entry["log_end"] = lag.log ? Json(lag.log->end) : Json();
  entry["lag"] = as_json(lag.lag());
  entry["lag_ms"] = as_json(lag.lag_time);
  entry["member"] = lag.readers.empty() ? Json() : Json(group.members[lag.readers[0]].id);
  entry["members"] = Json::array();
  for (const std::size_t reader : lag.readers) entry["members"].push_back(group.members[reader].id);
  entry["error"] = lag.log ? as_json(lag.offset_error) : as_json(lag.log.error());
  entry["held_by"] = as_json(lag.held_by);
  return entry;
}

Json described_group_json(const DescribedGroup& described) {
  Json entry = as_json(described.group);
  entry["subscribed_topics"] = described.group.subscribed_topics;
  if (!described.lag) return entry;
  const Result<GroupLag>& lag = *described.lag;
  entry["lag"] = lag ? as_json(total_lag(*lag)) : Json();
  entry["lag_ms"] = lag ? as_json(longest_lag_time(*lag)) : Json();
  Json& partitions = entry["partitions"] = lag ? Json::array() : Json();
  if (!lag) return entry;
  for (const PartitionLag& each : *lag)
    partitions.push_back(partition_lag_json(described.group, each));
  return entry;
}

}  // namespace

OffsetsDocument offsets_document(const FoundOffsets& found) {
  OffsetsDocument document{.gaps = by_cause(failures_in(found))};
  for (const auto& [name, offset] : found) {
    auto& entry =
        document.partitions.emplace_back(OffsetsDocument::Partition{name.topic, name.partition});
    if (offset) entry.offset = *offset;
    if (!offset) entry.error = offset.error();
  }
  return document;
}

Json record_deletion_json(const RecordDeletions& deletions, const UnreadRecords& unread,
                          const Answers<TopicPartition, Offset>& starts, bool dry_run) {
  Json partitions = Json::array();
  for (const auto& [partition, deletion] : deletions) {
    Json entry = as_json(partition);
    entry.update({{"log_start", deletion.log.start},
                  {"log_end", deletion.log.end},
                  {"before", deletion.before},
                  {"count", deletion.count()}});
    const auto start = starts.find(partition);
    const bool sent = start != starts.end();
    entry["low_watermark"] = sent && start->second ? Json(*start->second) : Json();
    entry["error"] = sent && !start->second ? as_json(start->second.error()) : Json();
    partitions.push_back(std::move(entry));
  }
  return {{"dry_run", dry_run},
          {"partitions", std::move(partitions)},
          {"unread", as_json(unread.totals())},
          {"upper_bounds", as_json(unread.upper_bounds)},
          {"unknown_groups", as_json(keys_in(unread.unknown_groups))},
          {"gaps", as_json(unread.gaps())}};
}

LogDirsDocument log_dirs_document(const Answers<BrokerId, std::vector<DirectoryContents>>& answers,
                                  const BrokerList& live) {
  LogDirsDocument document;
  for (const auto& [id, directories] : answers) {
    if (!directories) {
      document.gaps.push_back(contains(live, id)
                                  ? directories.error()
                                  : fail(ErrorCode::broker_down, "broker {} is down", id));
      document.brokers.push_back({id, std::nullopt, document.gaps.back()});
      continue;
    }
    document.brokers.push_back({id, *directories});
    for (const DirectoryContents& each : *directories) {
      if (each.error) document.gaps.push_back(*each.error);
    }
  }
  return document;
}

Json group_listing_json(const GroupListing& listing) {
  return {{"action", "list"}, {"groups", as_json(listing.groups)}, {"gaps", as_json(listing.gaps)}};
}

std::vector<Error> lag_gaps(const std::vector<DescribedGroup>& groups) {
  std::vector<Error> gaps;
  std::map<TopicPartition, Error> unread_logs;
  for (const auto& [group, lag] : groups) {
    if (!lag) continue;
    if (!*lag) {
      gaps.push_back(lag->error());
      continue;
    }
    std::map<TopicPartition, Error> unread_offsets;
    for (const PartitionLag& each : **lag) {
      if (!each.log) unread_logs.emplace(each.partition, each.log.error());
      if (each.log && each.offset_error) unread_offsets.emplace(each.partition, *each.offset_error);
    }
    for (Error& cause : by_cause(unread_offsets)) gaps.push_back(std::move(cause));
  }
  for (Error& cause : by_cause(unread_logs)) gaps.push_back(std::move(cause));
  return gaps;
}

Json described_groups_json(const std::vector<DescribedGroup>& groups,
                           const std::vector<Error>& gaps) {
  Json entries = Json::array();
  for (const DescribedGroup& each : groups) entries.push_back(described_group_json(each));
  return {{"action", "describe"}, {"groups", std::move(entries)}, {"gaps", as_json(gaps)}};
}

GroupOffsetsDocument group_offsets_document(const Answers<std::string, GroupPosition>& positions) {
  GroupOffsetsDocument document;
  for (const auto& [name, position] : positions) {
    auto& group = document.groups.emplace_back(GroupOffsetsDocument::Group{name});
    if (!position) {
      group.error = document.gaps.emplace_back(position.error());
      continue;
    }
    auto& entries = group.partitions.emplace();
    for (const TopicPartition& each : position->partitions()) {
      auto& entry =
          entries.emplace_back(GroupOffsetsDocument::Partition{each.topic, each.partition});
      if (position->unreadable.contains(each)) entry.error = position->unreadable.at(each);
      if (!position->offsets.contains(each)) continue;
      const GroupOffset& committed = position->offsets.at(each);
      entry.committed = committed.offset;
      entry.leader_epoch = committed.leader_epoch;
      entry.share_lag = committed.share_lag;
    }
    for (Error& cause : by_cause(position->unreadable)) document.gaps.push_back(std::move(cause));
  }
  return document;
}

Json resets_json(const GroupResets& resets, bool dry_run) {
  Json groups = Json::array();
  for (const GroupReset& reset : resets) {
    Json partitions = Json::array();
    for (const OffsetChange& change : reset.changes) {
      Json entry = as_json(change.partition);
      entry.update({{"from", as_json(change.from)},
                    {"to", change.to},
                    {"skipped", as_json(change.skipped())},
                    {"replayed", as_json(change.replayed())},
                    {"log_start", change.log.start},
                    {"log_end", change.log.end},
                    {"asked_for", as_json(change.asked_for)}});
      partitions.push_back(std::move(entry));
    }
    groups.push_back(
        {{"name", reset.group}, {"applied", reset.applied}, {"partitions", std::move(partitions)}});
  }
  return {{"action", "reset-offsets"}, {"dry_run", dry_run}, {"groups", std::move(groups)}};
}

Json deleted_groups_json(const std::map<std::string, Status>& outcomes, bool dry_run) {
  Json groups = Json::array();
  for (const auto& [name, outcome] : outcomes) {
    groups.push_back({{"name", name}, {"error", outcome_json(outcome)}});
  }
  return {{"action", "delete"}, {"dry_run", dry_run}, {"groups", std::move(groups)}};
}

Json deleted_offsets_json(const std::string& group, const PartitionOutcomes& outcomes,
                          const GroupOffsets& before, bool dry_run) {
  Json partitions = Json::array();
  for (const auto& [partition, outcome] : outcomes) {
    Json entry = as_json(partition);
    entry["committed"] = before.contains(partition) ? Json(before.at(partition).offset) : Json();
    entry["error"] = outcome_json(outcome);
    partitions.push_back(std::move(entry));
  }
  const Json entry = {{"name", group}, {"partitions", std::move(partitions)}};
  return {{"action", "delete-offsets"}, {"dry_run", dry_run}, {"groups", Json::array({entry})}};
}

Json transaction_list_json(TransactionList list) {
  std::ranges::sort(list.transactions, {}, &ListedTransaction::transactional_id);
  return {{"action", "list"},
          {"transactions", as_json(list.transactions)},
          {"gaps", as_json(list.gaps)}};
}

Json described_transaction_json(const TransactionRecord& record) {
  return {{"action", "describe"}, {"transaction", as_json(record)}};
}

ProducersDocument producers_document(const std::vector<ActiveProducer>& producers) {
  ProducersDocument document;
  for (const ActiveProducer& each : producers) {
    document.producers.push_back(
        {each.id, each.epoch, each.coordinator_epoch, each.last_sequence, last_write_time(each),
         each.transaction_start < 0 ? std::nullopt : std::optional(each.transaction_start)});
  }
  std::ranges::sort(document.producers, {}, &ProducersDocument::Producer::producer_id);
  return document;
}

OpenTransactionsDocument open_transactions_document(OpenTransactions open) {
  OpenTransactionsDocument document{.open = std::move(open.found), .gaps = by_cause(open.failures)};
  for (const auto& [name, error] : open.failures) {
    document.unsearched.push_back({name.topic, name.partition, error});
  }
  return document;
}

Json abort_json(const OpenTransaction& planned, bool dry_run) {
  return {{"action", "abort"},
          {"dry_run", dry_run},
          {"transaction", as_json(planned)},
          {"drops_at_most", as_json(planned.most_own_records())},
          {"fences", planned.needs_fence()}};
}

Json termination_json(const TransactionRecord& record, bool dry_run) {
  return {{"action", "terminate"}, {"dry_run", dry_run}, {"transaction", as_json(record)}};
}

}  // namespace regent
