#include "cluster/quorum/messages.h"

#include <algorithm>
#include <set>

#include "cluster/base/text.h"

namespace regent::quorum {
namespace {

/// Leaves room to add to any term or index.
constexpr std::int64_t greatest_counter = std::int64_t{1} << 62;

bool in_order(std::initializer_list<std::int64_t> numbers) {
  return std::ranges::is_sorted(numbers);
}

bool are_counters(std::initializer_list<std::int64_t> numbers) {
  return std::min(numbers) >= 0 && std::max(numbers) <= greatest_counter;
}

bool is_member_list(const std::vector<Member>& members) {
  std::set<MemberId> ids;
  for (const Member& member : members) {
    if (raw(member.id) <= 0 || !ids.insert(member.id).second) return false;
  }
  return std::ranges::any_of(members, &Member::votes);
}

bool is_member_change(ByteView data) {
  const auto members = decode_members(data);
  return members && is_member_list(*members);
}

bool is_sound_append(const AppendEntries& append) {
  Term reached = append.previous.term;
  for (const Entry& entry : append.entries) {
    if (entry.term < reached) return false;
    if (entry.changes_members && !is_member_change(entry.data)) return false;
    reached = entry.term;
  }
  // Every log starts with the founding snapshot, so something comes before any entry.
  return in_order({1, append.previous.term, reached, append.term, greatest_counter}) &&
         in_order({1, append.previous.index, greatest_counter}) && are_counters({append.committed});
}

bool is_sound_install(const InstallSnapshot& install) {
  const Snapshot& snapshot = install.snapshot;
  return in_order({1, snapshot.term, install.term, greatest_counter}) &&
         in_order({1, snapshot.members_index, snapshot.index, greatest_counter}) &&
         is_member_list(snapshot.members);
}

}  // namespace

bool is_well_formed(const RaftMessage& message, Term own_term) {
  return std::visit(
      Overloaded{
          [](const AppendEntries& it) { return is_sound_append(it); },
          [](const InstallSnapshot& it) { return is_sound_install(it); },
          [](const AppendResult& it) {
            return are_counters({it.term, it.rejected, it.last_index});
          },
          [](const RequestVote& it) { return are_counters({it.term, it.log.term, it.log.index}); },
          [](const TimeoutNow& it) { return are_counters({it.term, it.log.term, it.log.index}); },
          [own_term](const VoteResult& it) {
            // Nobody asks for a vote beyond the next term.
            return are_counters({it.term}) && (!it.granted || it.term <= own_term + 1);
          },
      },
      message);
}

}  // namespace regent::quorum
