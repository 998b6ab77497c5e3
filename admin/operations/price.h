#pragma once

// What an irreversible change would delete, and which groups have not yet read it.

#include "admin/backend/backend.h"
#include "admin/rules/stakes.h"

namespace regent {

struct PriceItem {
  StakeKind kind = StakeKind::topic_deleted;
  std::string topic;
  std::string summary;  ///< A sentence.
  /// Counted in offsets, so an upper bound. None if unknown, or if no record is at stake.
  std::optional<std::int64_t> records;
  std::optional<std::int64_t> bytes;           ///< For one replica, estimated from `records`.
  std::map<std::string, std::int64_t> unread;  ///< By group.
  std::optional<std::string> principal;        ///< Who loses access, if that is one principal.
  REGENT_FIELDS(kind, topic, summary, records, bytes, unread, principal)
};

struct Price {
  std::vector<PriceItem> items;
  std::vector<std::string> gaps;  ///< What could not be counted, and why.
  bool is_free() const { return items.empty(); }
  REGENT_FIELDS(items, gaps)
};

/// A loss that cannot be counted is never reported as free. With no backend, nothing is counted.
Price price_of(Backend* backend, const Snapshot& snapshot,
               const std::vector<AdminRequest>& requests);

}  // namespace regent
