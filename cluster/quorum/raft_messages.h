#pragma once

// Raft's messages. Only append fields and alternatives (see wire/packed.h).

#include "cluster/quorum/raft_log.h"

namespace regent::quorum {

struct AppendEntries {
  Term term = 0;
  LogTip previous;
  Index committed = 0;
  std::vector<Entry> entries;
  REGENT_FIELDS(term, previous, committed, entries)
};

/// Answers InstallSnapshot too.
struct AppendResult {
  Term term = 0;
  Index rejected = 0;  ///< The index that did not match, or 0.
  Index last_index = 0;
  REGENT_FIELDS(term, rejected, last_index)
};

struct RequestVote {
  Term term = 0;
  LogTip log;
  bool pre_vote = false;
  bool at_leaders_wish = false;
  REGENT_FIELDS(term, log, pre_vote, at_leaders_wish)
};

struct VoteResult {
  Term term = 0;
  bool granted = false;
  bool pre_vote = false;
  REGENT_FIELDS(term, granted, pre_vote)
};

struct InstallSnapshot {
  Term term = 0;
  Snapshot snapshot;
  REGENT_FIELDS(term, snapshot)
};

/// Asks a follower whose log ends at `log` to stand for election at once.
struct TimeoutNow {
  Term term = 0;
  LogTip log;
  REGENT_FIELDS(term, log)
};

using RaftMessage =
    std::variant<AppendEntries, AppendResult, RequestVote, VoteResult, InstallSnapshot, TimeoutNow>;

}  // namespace regent::quorum
