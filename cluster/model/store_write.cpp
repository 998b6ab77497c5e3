#include "cluster/model/store_write.h"

#include <utility>

namespace regent {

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
