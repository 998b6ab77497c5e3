#include "cluster/quorum/libraft/message_checks.h"

#include <algorithm>
#include <set>

#include "cluster/base/text.h"
#include "cluster/quorum/libraft/raft_values.h"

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

std::uint64_t from_little_endian(ByteView bytes) {
  const Bytes reversed(bytes.rbegin(), bytes.rend());
  return load_big_endian<std::uint64_t>(reversed.data());
}

/// The library reads its own layout without looking for the end: a version byte and a count, then
/// for each member an id, an address that ends in a zero, and a role byte.
bool is_member_change(ByteView data) {
  constexpr std::size_t number_size = sizeof(std::uint64_t);
  if (data.size() < 1 + number_size || data[0] != 1) return false;
  const std::uint64_t count = from_little_endian(data.substr(1, number_size));
  data.remove_prefix(1 + number_size);

  std::vector<Member> members;
  while (members.size() < count) {
    const std::size_t zero = data.find('\0', number_size);
    if (zero == ByteView::npos || zero + 1 == data.size()) return false;
    const std::uint64_t id = from_little_endian(data.substr(0, number_size));
    const auto words = split(data.substr(number_size, zero - number_size), ' ');
    const auto role = static_cast<unsigned char>(data[zero + 1]);
    if (words.size() < address_words || words[0] != std::to_string(id) || role > RAFT_SPARE) {
      return false;
    }
    members.push_back({.id = static_cast<MemberId>(id), .votes = role == RAFT_VOTER});
    data.remove_prefix(zero + 2);
  }
  return is_member_list(members);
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
