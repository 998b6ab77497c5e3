#pragma once

// A request that names one thing many times must not multiply the work or the reply.

#include <functional>
#include <set>
#include <string_view>
#include <vector>

#include "cluster/base/ids.h"

namespace regent {

/// The partitions that a request has named so far. It points into the request's names.
class NamedPartitions {
 public:
  bool is_repeat(std::string_view topic, PartitionIndex index) {
    return !named_.emplace(index, topic).second;
  }

 private:
  std::set<std::pair<PartitionIndex, std::string_view>> named_;
};

/// Keeps, in their order, the first of the items that have the same key.
template <class Item, class KeyOf = std::identity>
std::vector<Item> without_repeats(std::vector<Item> items, KeyOf key_of = {}) {
  std::set<std::decay_t<std::invoke_result_t<KeyOf, const Item&>>> seen;
  std::erase_if(items, [&](const Item& item) { return !seen.insert(key_of(item)).second; });
  return items;
}

/// The keys that more than one of the items have.
template <class Item, class KeyOf>
auto repeated_keys(const std::vector<Item>& items, KeyOf key_of) {
  std::set<std::decay_t<std::invoke_result_t<KeyOf, const Item&>>> seen;
  decltype(seen) repeated;
  for (const Item& item : items) {
    const auto key = std::invoke(key_of, item);
    if (!seen.insert(key).second) repeated.insert(key);
  }
  return repeated;
}

}  // namespace regent
