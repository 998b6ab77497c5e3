#pragma once

// What Raft keeps on a member's disk. Only append fields and alternatives (see wire/packed.h).

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "cluster/base/bytes.h"
#include "cluster/model/quorum.h"

namespace regent::quorum {

using Term = std::int64_t;
using Index = std::int64_t;

/// Raft's name for one journal, drawn at random when the journal is made. A broker that returns
/// with an empty disk is therefore a new member, and is not counted as the old. 0 is none.
enum class MemberId : std::int64_t {};

inline MemberId new_member_id(std::uint64_t random) {
  return static_cast<MemberId>(random >> 1 | 1);
}

struct Member {
  MemberId id{};
  VoterAddress address;
  bool votes = false;
  bool operator==(const Member&) const = default;
  REGENT_FIELDS(id, address, votes)
};

/// The one string that libraft keeps with a member: "ID BROKER PORT HOST".
std::string format_member(const Member& member);
std::optional<Member> parse_member(std::string_view text);
/// Reads the data of an entry that changes the members. Returns none if it is malformed.
std::optional<std::vector<Member>> decode_members(ByteView data);

/// The members, and the index of the entry that made them so.
struct Membership {
  Index index = 0;
  std::vector<Member> members;
};

struct Entry {
  Term term = 0;
  bool changes_members = false;
  Bytes data;  ///< The new members if it changes them; otherwise a Command, or empty.
  REGENT_FIELDS(term, changes_members, data)
};

struct ElectionState {
  Term term = 0;
  MemberId voted_for{};
  bool operator==(const ElectionState&) const = default;
  REGENT_FIELDS(term, voted_for)
};

/// Replaces the entries from `first` on.
struct Suffix {
  Index first = 0;
  std::vector<Entry> entries;
  REGENT_FIELDS(first, entries)
};

/// A quorum is founded as a snapshot at index 1. At index 0, `data` is an import that awaits that.
struct Snapshot {
  Index index = 0;
  Term term = 0;
  std::vector<Member> members;
  Index members_index = 0;
  Bytes data;
  REGENT_FIELDS(index, term, members, members_index, data)
};

using LogUpdate = std::variant<ElectionState, Suffix, Snapshot>;

/// Identifies an entry. An election prefers the log whose last entry compares greater.
struct EntryId {
  Term term = 0;
  Index index = 0;
  auto operator<=>(const EntryId&) const = default;
  REGENT_FIELDS(term, index)
};

struct RaftLog {
  ElectionState election;
  Snapshot snapshot;
  std::vector<Entry> entries;  ///< Those after the snapshot.

  Index last_index() const { return snapshot.index + std::ssize(entries); }
  EntryId last_entry() const { return {term_at(last_index()), last_index()}; }
  /// Returns 0 for an index before the snapshot's or past the end.
  Term term_at(Index index) const;
  /// The entries with an index above `index`, which must not be below the snapshot's.
  std::span<const Entry> entries_after(Index index) const;
  /// The members in force at `index`, which must lie between the snapshot's and the last.
  Membership membership_at(Index index) const;
  /// Returns false and changes nothing if the update would leave a gap or undo the snapshot.
  bool apply(LogUpdate update);

  REGENT_FIELDS(election, snapshot, entries)
};

}  // namespace regent::quorum
