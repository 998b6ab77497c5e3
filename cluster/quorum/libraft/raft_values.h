#pragma once

// Between our values and libraft's. Whatever is given to the library is in its own memory, for it
// to free.

extern "C" {
#include <raft.h>
}

#include "cluster/quorum/raft_messages.h"

namespace regent::quorum {

inline raft_id to_library(MemberId id) { return static_cast<raft_id>(id); }
inline ByteView view_of(const raft_buffer& buffer) {
  return {static_cast<const char*>(buffer.base), buffer.len};
}

/// The library keeps one string with each member, which must differ between members.
std::string library_address(const Member& member);
/// Its id, broker id, port and host.
inline constexpr std::size_t address_words = 4;
Member member_at(raft_id id, const char* address);

std::vector<Member> from_library(const raft_configuration& configuration);
std::vector<Entry> from_library(const raft_entry* entries, std::size_t count);
Snapshot from_library(const raft_snapshot& snapshot);
RaftMessage from_library(const raft_message& message);

raft_buffer to_library(ByteView bytes);
raft_snapshot* to_library(const Snapshot& snapshot);
/// Null for none. Entries in a message share one block of memory; those of a log each have theirs.
raft_entry* to_library(const std::vector<Entry>& entries, bool in_one_block);
/// The caller adds the sender's address.
raft_message to_library(MemberId from, const RaftMessage& message);

template <class T>
T* library_array(std::size_t count) {
  return static_cast<T*>(raft_calloc(count, sizeof(T)));
}

}  // namespace regent::quorum
