#pragma once

#include "cluster/wire/packed.h"

namespace regent::quorum {

template <class T>
Bytes packed(const T& value) {
  Bytes bytes;
  wire::Packer(bytes).put(value);
  return bytes;
}

/// After a failure, `value` holds what could be read.
template <class T>
bool unpack(ByteView bytes, T& value) {
  wire::Unpacker unpacker(bytes);
  unpacker.get(value);
  return unpacker.ok();
}

}  // namespace regent::quorum
