#include "cluster/model/store_write.h"

#include <algorithm>
#include <utility>

namespace regent {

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

}  // namespace regent
