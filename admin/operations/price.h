#pragma once

// The one question before a change that cannot be undone: what goes, and who has not read it?

#include "admin/backend/backend.h"
#include "admin/rules/stakes.h"

namespace regent {

struct PriceItem {
  StakeKind kind = StakeKind::topic_deleted;
  std::string topic;
  std::string summary;  ///< A sentence.
  /// Spans of offsets, so upper bounds. None when unknown, or where no record is at stake.
  std::optional<std::int64_t> records;
  std::optional<std::int64_t> bytes;           ///< Of one copy, in proportion to the records.
  std::map<std::string, std::int64_t> unread;  ///< By group.
  REGENT_FIELDS(kind, topic, summary, records, bytes, unread)
};

struct Price {
  std::vector<PriceItem> items;
  std::vector<std::string> gaps;  ///< What could not be counted, and why.
  bool is_free() const { return items.empty(); }
  REGENT_FIELDS(items, gaps)
};

/// What cannot be counted is never free. Without a backend, nothing can be.
Price price_of(Backend* backend, const Snapshot& snapshot,
               const std::vector<AdminRequest>& requests);

}  // namespace regent
