#include "cluster/base/bytes.h"

namespace regent {

void grow_for_overwrite(Bytes& bytes, std::size_t size) {
#ifdef __cpp_lib_string_resize_and_overwrite
  bytes.resize_and_overwrite(size, [size](char*, std::size_t) { return size; });
#else
  bytes.resize(size);
#endif
}

}  // namespace regent
