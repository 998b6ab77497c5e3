#include "cli/groups/holding_transactions.h"

#include "admin/diagnose/transaction_words.h"
#include "admin/records/open_transactions.h"
#include "admin/records/transactions.h"
#include "admin/wording/wording.h"

namespace regent {

HoldingTransactions::HoldingTransactions(const RetryingClient& kafka,
                                         const Answers<std::string, GroupLag>& lags) {
  if (!require_transaction_requests(kafka.client)) return;
  std::set<TopicPartition> lagging;
  for (const auto& [group, lag] : lags) {
    if (!lag) continue;
    for (const PartitionLag& each : *lag) {
      if (each.lag() > 0) lagging.insert(each.partition);
    }
  }
  for (const OpenTransaction& each : find_open_transactions({kafka.client, 0s}, lagging).found) {
    open_.emplace(each.name(), each);
  }
}

const OpenTransaction* HoldingTransactions::holding(const PartitionLag& lag) const {
  if (!lag.committed) return nullptr;
  const auto [first, last] = open_.equal_range(lag.partition);
  const auto found = std::find_if(first, last, [&](const auto& entry) {
    const OpenTransaction& each = entry.second;
    const bool hangs_ahead =
        each.standing == TransactionStanding::hanging && lag.committed->offset <= each.start_offset;
    return hangs_ahead || each.stops_reader_at(lag.committed->offset);
  });
  return found == last ? nullptr : &found->second;
}

void HoldingTransactions::explain(Context& context, const std::string& group,
                                  const GroupLag& lag) const {
  std::map<std::string, std::vector<TopicPartition>> partitions_by_holder;
  for (const PartitionLag& each : lag) {
    const OpenTransaction* holder = holding(each);
    if (holder == nullptr) continue;
    std::string words = name_transaction(*holder);
    if (holder->standing == TransactionStanding::hanging) {
      words += ", which is hanging (see regent doctor)";
    } else if (holder->record && holder->record->started) {
      words += ", open since " + format_local_time(*holder->record->started);
    }
    partitions_by_holder[words].push_back(each.partition);
  }
  for (const auto& [holder, partitions] : partitions_by_holder) {
    context.explain("If '{}' reads only committed records, it is held back in {} by {}.",
                    printable(group), printable(list_partitions(partitions)), printable(holder));
  }
}

}  // namespace regent
