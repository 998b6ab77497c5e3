#include "cluster/quorum/raft_node.h"

#include <algorithm>
#include <limits>

namespace regent::quorum {
namespace {

/// Makes empty entries count towards a snapshot too.
constexpr std::int64_t entry_overhead = 64;
/// The first version of libraft's vote messages that tells a pre-vote from a vote.
constexpr unsigned char version_with_pre_vote = 2;

std::int64_t ours(unsigned long long number) { return static_cast<std::int64_t>(number); }
unsigned long long theirs(std::int64_t number) { return static_cast<unsigned long long>(number); }
raft_id theirs(MemberId id) { return static_cast<raft_id>(id); }

Bytes copy_of(const raft_buffer& buffer) {
  return Bytes(ByteView(static_cast<const char*>(buffer.base), buffer.len));
}

/// The library only reads through such a buffer, and only during the step that it is passed to.
raft_buffer buffer_over(const Bytes& bytes) {
  return {const_cast<char*>(bytes.data()), bytes.size()};
}

/// The library frees a configuration that it is given in an event.
raft_configuration library_members(const std::vector<Member>& members) {
  raft_configuration configuration;
  raft_configuration_init(&configuration);
  for (const Member& member : members) {
    REGENT_CHECK(raft_configuration_add(&configuration, theirs(member.id),
                                        format_member(member).c_str(),
                                        member.votes ? RAFT_VOTER : RAFT_SPARE) == 0);
  }
  return configuration;
}

raft_snapshot_metadata library_metadata(const Snapshot& snapshot) {
  return {theirs(snapshot.index), theirs(snapshot.term), library_members(snapshot.members),
          theirs(snapshot.members_index)};
}

/// The library wants each entry to name the allocation that holds its data. It either frees that or
/// returns it in an update, so `batch` is a token allocation and the data is not copied.
std::vector<raft_entry> library_entries(std::span<const Entry> entries, void* batch) {
  std::vector<raft_entry> converted;
  for (const Entry& entry : entries) {
    converted.push_back({theirs(entry.term), entry.changes_members ? RAFT_CHANGE : RAFT_COMMAND,
                         buffer_over(entry.data), batch});
  }
  return converted;
}

/// `entries` receives the array that the result points to. The caller adds the sender.
raft_message library_message(MemberId from, const RaftMessage& message,
                             std::vector<raft_entry>& entries) {
  raft_message out{};
  std::visit(Overloaded{
                 [&](const AppendEntries& it) {
                   if (!it.entries.empty()) entries = library_entries(it.entries, raft_malloc(1));
                   out.type = RAFT_APPEND_ENTRIES;
                   out.append_entries = {.term = theirs(it.term),
                                         .prev_log_index = theirs(it.previous.index),
                                         .prev_log_term = theirs(it.previous.term),
                                         .leader_commit = theirs(it.committed),
                                         .entries = entries.data(),
                                         .n_entries = static_cast<unsigned>(entries.size())};
                 },
                 [&](const AppendResult& it) {
                   out.type = RAFT_APPEND_ENTRIES_RESULT;
                   out.append_entries_result = {.term = theirs(it.term),
                                                .rejected = theirs(it.rejected),
                                                .last_log_index = theirs(it.last_index)};
                 },
                 [&](const RequestVote& it) {
                   out.type = RAFT_REQUEST_VOTE;
                   out.request_vote = {
                       version_with_pre_vote, theirs(it.term),   theirs(from), theirs(it.log.index),
                       theirs(it.log.term),   it.disrupt_leader, it.pre_vote};
                 },
                 [&](const VoteResult& it) {
                   out.type = RAFT_REQUEST_VOTE_RESULT;
                   out.request_vote_result = {version_with_pre_vote, theirs(it.term), it.granted,
                                              it.pre_vote};
                 },
                 [&](const InstallSnapshot& it) {
                   const Snapshot& snapshot = it.snapshot;
                   // The library only hands the data back, so it is given none.
                   out.type = RAFT_INSTALL_SNAPSHOT;
                   out.install_snapshot = {.term = theirs(it.term),
                                           .last_index = theirs(snapshot.index),
                                           .last_term = theirs(snapshot.term),
                                           .conf = library_members(snapshot.members),
                                           .conf_index = theirs(snapshot.members_index)};
                 },
                 [&](const TimeoutNow& it) {
                   out.type = RAFT_TIMEOUT_NOW;
                   out.timeout_now = {.term = theirs(it.term),
                                      .last_log_index = theirs(it.log.index),
                                      .last_log_term = theirs(it.log.term)};
                 },
             },
             message);
  return out;
}

}  // namespace

Entry change_of_members(Term term, const std::vector<Member>& members) {
  raft_configuration configuration = library_members(members);
  raft_buffer encoded{};
  REGENT_CHECK(raft_configuration_encode(&configuration, &encoded) == 0);
  Entry entry{term, true, copy_of(encoded)};
  raft_free(encoded.base);
  raft_configuration_close(&configuration);
  return entry;
}

RaftNode::RaftNode(Member self, RaftLog& log, Consensus::Effects& effects,
                   const Consensus::Host& host)
    : self_(std::move(self)), log_(log), effects_(effects), host_(host) {
  start();
}

RaftNode::~RaftNode() { raft_close(&raft_, nullptr); }

void RaftNode::restart() {
  raft_close(&raft_, nullptr);
  start();
}

void RaftNode::start() {
  REGENT_CHECK(
      raft_init(&raft_, nullptr, nullptr, theirs(self_.id), format_member(self_).c_str()) == 0);
  const auto timeout = static_cast<unsigned>(host_.election_timeout.count());
  raft_seed(&raft_, static_cast<unsigned>(host_.random()));
  raft_set_election_timeout(&raft_, timeout);
  raft_set_heartbeat_timeout(&raft_, 1);  // Every time_out() sends them; the caller sets the pace.
  raft_set_install_snapshot_timeout(&raft_, 2 * timeout);
  raft_set_max_catch_up_round_duration(&raft_, 2 * timeout);
  // Snapshots bound the log, and Host::can_reach bounds what is queued for a follower.
  raft_set_max_inflight_entries(&raft_, std::numeric_limits<unsigned>::max());
  raft_set_pre_vote(&raft_, true);

  membership_ = log_.membership_at(log_.last_index());
  committed_ = 0;
  restore_snapshot();
  const bool founded = log_.snapshot.index > 0;
  raft_snapshot_metadata metadata =
      founded ? library_metadata(log_.snapshot) : raft_snapshot_metadata{};
  std::vector<raft_entry> entries = library_entries(log_.entries, nullptr);
  step({.type = RAFT_START,
        .start = {theirs(log_.election.term), theirs(log_.election.voted_for),
                  founded ? &metadata : nullptr, theirs(log_.snapshot.index + 1), entries.data(),
                  static_cast<unsigned>(entries.size())}});
}

void RaftNode::time_out(Duration elapsed) {
  now_ += elapsed.count();
  step({.type = RAFT_TIMEOUT});
}

void RaftNode::receive(const Member& from, const RaftMessage& message) {
  const std::string address = format_member(from);
  std::vector<raft_entry> entries;
  raft_message converted = library_message(from.id, message, entries);
  converted.server_id = theirs(from.id);
  converted.server_address = address.c_str();
  step({.type = RAFT_RECEIVE, .receive = {&converted}}, std::get_if<InstallSnapshot>(&message));
}

void RaftNode::submit(const Entry& entry) {
  std::vector<raft_entry> entries = library_entries({&entry, 1}, raft_malloc(1));
  step({.type = RAFT_SUBMIT, .submit = {entries.data(), 1}});
}

void RaftNode::catch_up(MemberId member) {
  step({.type = RAFT_CATCH_UP, .catch_up = {theirs(member)}});
}

void RaftNode::transfer(MemberId successor) {
  step({.type = RAFT_TRANSFER, .transfer = {theirs(successor)}});
}

void RaftNode::step(raft_event event, const InstallSnapshot* install) {
  event.time = now_;
  raft_update update{};
  const int failure = raft_step(&raft_, &event, &update);
  REGENT_CHECK(failure == 0 || failure == RAFT_SHUTDOWN);
  const auto has = [&update](unsigned flags) { return (update.flags & flags) != 0; };
  halted_ = halted_ || failure == RAFT_SHUTDOWN;

  const ElectionState election{ours(raft_current_term(&raft_)),
                               static_cast<MemberId>(raft_voted_for(&raft_))};
  if (election != log_.election) record(election);
  if (has(RAFT_UPDATE_ENTRIES)) store_entries(update);
  if (has(RAFT_UPDATE_SNAPSHOT)) {
    REGENT_CHECK(install != nullptr);
    raft_configuration_close(&update.snapshot.metadata.configuration);
    store_snapshot(install->snapshot);
  }
  if (halted_) return;
  // The next step overwrites these.
  for (const raft_message& message : std::span(update.messages.batch, update.messages.n)) {
    Member to = parse_member(message.server_address).value();
    if (host_.can_reach(to)) effects_.messages.push_back({std::move(to), from_library(message)});
  }

  if (has(RAFT_UPDATE_ENTRIES)) {
    step({.type = RAFT_PERSISTED_ENTRIES, .persisted_entries = {theirs(log_.last_index())}});
  }
  if (has(RAFT_UPDATE_SNAPSHOT)) {
    restore_snapshot();
    step({.type = RAFT_PERSISTED_SNAPSHOT,
          .persisted_snapshot = {library_metadata(log_.snapshot), 0, true}});
  }
  if (has(RAFT_UPDATE_COMMIT_INDEX)) apply_committed();
}

void RaftNode::store_entries(const raft_update& update) {
  Suffix suffix{ours(update.entries.index)};
  for (const raft_entry& entry : std::span(update.entries.batch, update.entries.n)) {
    // A barrier is stored as an empty command, since its bytes mean nothing.
    suffix.entries.push_back({ours(entry.term), entry.type == RAFT_CHANGE,
                              entry.type == RAFT_BARRIER ? Bytes() : copy_of(entry.buf)});
  }
  raft_free(update.entries.batch->batch);
  // The library protects only what it knows to be committed, and forgets that at a restart.
  halted_ = halted_ || suffix.first <= applied_;
  if (halted_) return;
  const bool changes_members = suffix.first <= membership_.index ||
                               std::ranges::any_of(suffix.entries, &Entry::changes_members);
  record(std::move(suffix));
  if (changes_members) membership_ = log_.membership_at(log_.last_index());
}

void RaftNode::store_snapshot(const Snapshot& snapshot) {
  halted_ = halted_ || snapshot.index <= applied_;
  if (halted_) return;
  record(snapshot);
  membership_ = log_.membership_at(log_.last_index());
}

void RaftNode::record(LogUpdate update) {
  REGENT_CHECK(log_.apply(update));
  if (std::holds_alternative<Snapshot>(update)) effects_.log_shrank = true;
  effects_.updates.push_back(std::move(update));
}

void RaftNode::send(Member to, RaftMessage message) {
  if (host_.can_reach(to)) effects_.messages.push_back({std::move(to), std::move(message)});
}

/// The library names the entries or the snapshot to send, and the log supplies their data.
RaftMessage RaftNode::from_library(const raft_message& message) const {
  switch (message.type) {
    case RAFT_APPEND_ENTRIES: {
      const raft_append_entries& it = message.append_entries;
      AppendEntries append{
          ours(it.term), {ours(it.prev_log_term), ours(it.prev_log_index)}, ours(it.leader_commit)};
      if (it.n_entries > 0) {
        const auto entries = log_.entries_after(append.previous.index).first(it.n_entries);
        append.entries.assign(entries.begin(), entries.end());
      }
      return append;
    }
    case RAFT_APPEND_ENTRIES_RESULT: {
      const raft_append_entries_result& it = message.append_entries_result;
      return AppendResult{ours(it.term), ours(it.rejected), ours(it.last_log_index)};
    }
    case RAFT_REQUEST_VOTE: {
      const raft_request_vote& it = message.request_vote;
      return RequestVote{ours(it.term),
                         {ours(it.last_log_term), ours(it.last_log_index)},
                         it.pre_vote,
                         it.disrupt_leader};
    }
    case RAFT_REQUEST_VOTE_RESULT: {
      const raft_request_vote_result& it = message.request_vote_result;
      return VoteResult{ours(it.term), it.vote_granted, it.pre_vote};
    }
    case RAFT_INSTALL_SNAPSHOT:
      REGENT_CHECK(ours(message.install_snapshot.last_index) == log_.snapshot.index);
      return InstallSnapshot{ours(message.install_snapshot.term), log_.snapshot};
    default: {
      const raft_timeout_now& it = message.timeout_now;
      return TimeoutNow{ours(it.term), {ours(it.last_log_term), ours(it.last_log_index)}};
    }
  }
}

void RaftNode::restore_snapshot() {
  committed_ = log_.snapshot.index;
  if (applied_ >= log_.snapshot.index) return;
  applied_ = log_.snapshot.index;
  bytes_since_snapshot_ = 0;
  host_.restore(log_.snapshot.data);
}

void RaftNode::apply_committed() {
  while (committed_ < ours(raft_commit_index(&raft_))) {
    const Entry& entry = log_.entries_after(committed_).front();
    const Index index = committed_ + 1;
    if (entry.changes_members) {
      step({.type = RAFT_CONFIGURATION,
            .configuration = {theirs(index), library_members(log_.membership_at(index).members)}});
    }
    if (index > applied_) {
      if (!entry.changes_members && !host_.apply({entry.term, index}, entry.data)) return;
      applied_ = index;
      bytes_since_snapshot_ += std::ssize(entry.data) + entry_overhead;
    }
    committed_ = index;
  }
  // Large metadata is rewritten less often, so that a commit's share of the cost stays the same.
  const std::int64_t due = std::max(host_.bytes_between_snapshots, std::ssize(log_.snapshot.data));
  if (committed_ == applied_ && applied_ > log_.snapshot.index && bytes_since_snapshot_ >= due) {
    take_snapshot();
  }
}

/// It only repeats entries that are stored already, so it is no update that messages wait for.
void RaftNode::take_snapshot() {
  Membership then = log_.membership_at(applied_);
  REGENT_CHECK(log_.apply(Snapshot{applied_, log_.term_at(applied_), std::move(then.members),
                                   then.index, host_.save()}));
  effects_.log_shrank = true;
  bytes_since_snapshot_ = 0;
  step({.type = RAFT_SNAPSHOT, .snapshot = {library_metadata(log_.snapshot), 0}});
}

Role RaftNode::role() {
  const enum raft_state state = raft_state(&raft_);
  return state == RAFT_LEADER      ? Role::leader
         : state == RAFT_CANDIDATE ? Role::candidate
                                   : Role::follower;
}

bool RaftNode::is_voter() { return raft_role(&raft_) == RAFT_VOTER; }
bool RaftNode::is_transferring() const { return raft_transferee(&raft_) != 0; }

MemberId RaftNode::leader() {
  raft_id id = 0;
  const char* address = nullptr;
  raft_leader(&raft_, &id, &address);
  return static_cast<MemberId>(id);
}

Index RaftNode::matched(MemberId member) const {
  raft_index index = 0;
  return raft_match_index(&raft_, theirs(member), &index) == 0 ? ours(index) : 0;
}

int RaftNode::catch_up_status(MemberId member) const {
  int status = RAFT_CATCH_UP_NONE;
  return raft_catch_up(&raft_, theirs(member), &status) == 0 ? status : RAFT_CATCH_UP_NONE;
}

}  // namespace regent::quorum
