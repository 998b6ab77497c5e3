#include "cluster/model/store_write.h"

#include <algorithm>
#include <utility>

#include "cluster/base/text.h"

namespace regent {
namespace {

bool lies_under(std::string_view key, std::string_view root) {
  return key.size() > root.size() && key.starts_with(root) && key[root.size()] == '/';
}

bool is_valid_key(std::string_view key) {
  const auto holds_key = [&](std::string_view root) { return lies_under(key, root); };
  return std::ranges::any_of(key_roots, holds_key) && !is_reserved_key(key) &&
         std::ranges::all_of(split(key.substr(1), '/'), is_path_step);
}

}  // namespace

bool is_path_step(std::string_view step) {
  const auto visible = [](char letter) { return letter > ' ' && letter <= '~'; };
  return !step.empty() && step != "." && step != ".." && std::ranges::all_of(step, visible);
}

void apply_writes(StoreContents& contents, std::vector<StoreWrite> writes) {
  for (StoreWrite& write : writes) {
    if (write.value) {
      contents.insert_or_assign(std::move(write.key), std::move(*write.value));
    } else {
      contents.erase(write.key);
    }
  }
}

bool is_reserved_key(std::string_view key) {
  return key == presence_root || key == bookkeeping_root || lies_under(key, presence_root) ||
         lies_under(key, bookkeeping_root);
}

Status check_writes(const std::vector<StoreWrite>& writes) {
  std::size_t size = 0;
  for (const auto& [key, value] : writes) {
    if (!is_valid_key(key)) {
      return fail(ErrorCode::invalid_input, "\"{}\" cannot be a metadata key", printable(key));
    }
    if (value && value->empty()) {
      return fail(ErrorCode::invalid_input, "the value of metadata key {} is empty", key);
    }
    size += key.size() + (value ? value->size() : 0) + store_write_overhead;
  }
  if (size > max_commit_bytes) {
    return fail(ErrorCode::invalid_input, "a metadata commit of {} bytes is over the limit of {}",
                size, max_commit_bytes);
  }
  return {};
}

}  // namespace regent
