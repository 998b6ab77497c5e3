#include "cluster/quorum/raft_log.h"

#include <algorithm>

namespace regent::quorum {

Term RaftLog::term_at(Index index) const {
  if (index < snapshot.index || index > last_index()) return 0;
  return index == snapshot.index ? snapshot.term : entries[index - snapshot.index - 1].term;
}

bool RaftLog::changes_members_after(Index index) const {
  const Index passed = std::clamp<Index>(index - snapshot.index, 0, std::ssize(entries));
  return std::ranges::any_of(entries.begin() + passed, entries.end(), &Entry::changes_members);
}

bool RaftLog::apply(LogUpdate update) {
  if (const auto* cast = std::get_if<Ballot>(&update)) {
    ballot = *cast;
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
