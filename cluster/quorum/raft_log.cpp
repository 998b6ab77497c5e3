#include "cluster/quorum/raft_log.h"

#include <algorithm>

#include "cluster/base/text.h"

namespace regent::quorum {

std::string format_member(const Member& member) {
  const Endpoint& endpoint = member.address.endpoint;
  return fmt::format("{} {} {} {}", raw(member.id), member.address.broker, endpoint.port,
                     endpoint.host);
}

std::optional<Member> parse_member(std::string_view text) {
  const std::vector<std::string_view> words = split(text, ' ');
  if (words.size() < 4) return std::nullopt;
  const auto id = parse_integer(words[0]);
  const auto broker = parse_integer(words[1]);
  const auto port = parse_integer(words[2]);
  if (!id || !broker || !port) return std::nullopt;
  return Member{
      static_cast<MemberId>(*id),
      {static_cast<BrokerId>(*broker), {std::string(words[3]), static_cast<std::uint16_t>(*port)}}};
}

/// The layout is libraft's: a version byte and a count, then for each member an id, a string that
/// ends in a zero, and a role byte. libraft's own decoder reads past the end of a short input.
std::optional<std::vector<Member>> decode_members(ByteView data) {
  constexpr std::size_t number_size = sizeof(std::uint64_t);
  constexpr unsigned char voter_role = 1;
  constexpr unsigned char last_role = 2;
  const auto little_endian = [&data](std::size_t at) {
    const ByteView bytes = data.substr(at, number_size);
    return load_big_endian<std::uint64_t>(Bytes(bytes.rbegin(), bytes.rend()).data());
  };
  if (data.size() < 1 + number_size || data[0] != 1) return std::nullopt;
  const std::uint64_t count = little_endian(1);
  data.remove_prefix(1 + number_size);

  std::vector<Member> members;
  while (members.size() < count) {
    const std::size_t zero = data.find('\0', number_size);
    if (zero == ByteView::npos || zero + 1 == data.size()) return std::nullopt;
    std::optional<Member> member = parse_member(data.substr(number_size, zero - number_size));
    const auto role = static_cast<unsigned char>(data[zero + 1]);
    if (!member || member->id != static_cast<MemberId>(little_endian(0)) || role > last_role) {
      return std::nullopt;
    }
    member->votes = role == voter_role;
    members.push_back(std::move(*member));
    data.remove_prefix(zero + 2);
  }
  return members;
}

Term RaftLog::term_at(Index index) const {
  if (index < snapshot.index || index > last_index()) return 0;
  return index == snapshot.index ? snapshot.term : entries[index - snapshot.index - 1].term;
}

std::span<const Entry> RaftLog::entries_after(Index index) const {
  return std::span(entries).subspan(index - snapshot.index);
}

Membership RaftLog::membership_at(Index index) const {
  for (; index > snapshot.index; --index) {
    const Entry& entry = entries_after(index - 1).front();
    if (entry.changes_members) return {index, decode_members(entry.data).value()};
  }
  return {snapshot.members_index, snapshot.members};
}

bool RaftLog::apply(LogUpdate update) {
  if (const auto* voted = std::get_if<ElectionState>(&update)) {
    election = *voted;
  } else if (auto* suffix = std::get_if<Suffix>(&update)) {
    if (suffix->first <= snapshot.index || suffix->first > last_index() + 1) return false;
    entries.resize(suffix->first - snapshot.index - 1);
    std::ranges::move(suffix->entries, std::back_inserter(entries));
  } else {
    auto& newer = std::get<Snapshot>(update);
    if (newer.index <= snapshot.index) return false;
    const bool continues = term_at(newer.index) == newer.term;
    entries.erase(entries.begin(),
                  continues ? entries.begin() + (newer.index - snapshot.index) : entries.end());
    snapshot = std::move(newer);
  }
  return true;
}

}  // namespace regent::quorum
