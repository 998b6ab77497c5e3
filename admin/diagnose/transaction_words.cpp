#include "admin/diagnose/transaction_words.h"

#include <fmt/core.h>

#include "admin/diagnose/command_writer.h"
#include "admin/wording/wording.h"
#include "cluster/base/text.h"

namespace regent {

std::string name_transaction(const OpenTransaction& transaction) {
  if (transaction.record && transaction.is_known_to_coordinator()) {
    return fmt::format("transaction '{}'", transaction.record->transactional_id);
  }
  return fmt::format("a transaction of producer {}", transaction.producer_id);
}

std::string why_it_hangs(const OpenTransaction& transaction) {
  const std::optional<TransactionRecord>& record = transaction.record;
  if (!record) {
    return fmt::format("no coordinator knows producer {}, so nothing will ever end it",
                       transaction.producer_id);
  }
  return fmt::format("its coordinator has '{}' as {}, {}so nothing will end it",
                     record->transactional_id, record->state,
                     record->state == "Ongoing" ? "but not in this partition, " : "");
}

std::string price_of_abort(const OpenTransaction& transaction) {
  const std::optional<std::int64_t> own = transaction.most_own_records();
  std::string price = fmt::format("drops {} that producer {} never committed",
                                  own ? "at most " + counted(*own, "record") : "the records",
                                  transaction.producer_id);
  if (!transaction.needs_fence()) return price;
  const TransactionRecord& record = *transaction.record;
  return fmt::format(
      "{}, and fences '{}': its application must restart, and any transaction that it has under "
      "way is aborted too{}",
      price, record.transactional_id,
      record.partitions.empty() ? "" : ", now in " + list_partitions(record.partitions));
}

std::string abort_words(const OpenTransaction& transaction) {
  return fmt::format("transactions abort {} --partition {} --start-offset {}",
                     flag("--topic", transaction.topic), transaction.partition,
                     transaction.start_offset);
}

}  // namespace regent
