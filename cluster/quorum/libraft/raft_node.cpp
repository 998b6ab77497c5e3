#include "cluster/quorum/libraft/raft_node.h"

namespace regent::quorum {
namespace {

/// Kept in memory behind a snapshot, so that a follower just behind it needs no snapshot.
constexpr unsigned trailing_entries = 16;
/// Makes empty entries count towards a snapshot too.
constexpr std::int64_t entry_overhead = 64;
/// Whatever this broker's timeout, another's may be shorter.
constexpr unsigned longest_heartbeat_ms = 100;

RaftNode& node_of(raft_io* io) { return *static_cast<RaftNode*>(io->impl); }
RaftNode& node_of(raft_fsm* machine) { return *static_cast<RaftNode*>(machine->data); }

}  // namespace

RaftNode::RaftNode(const Member& self, RaftLog& log, Consensus::Effects& effects,
                   const Consensus::Host& host)
    : log_(log), effects_(effects), host_(host) {
  io_.version = machine_.version = 1;
  io_.impl = machine_.data = this;
  provide_storage();
  provide_surroundings();
  provide_state_machine();
  const std::string address = library_address(self);
  REGENT_CHECK(raft_init(&core_, &io_, &machine_, to_library(self.id), address.c_str()) == 0);

  const auto timeout = static_cast<unsigned>(host.election_timeout.count());
  raft_set_election_timeout(&core_, timeout);
  raft_set_heartbeat_timeout(&core_, std::min(timeout / 10, longest_heartbeat_ms));
  raft_set_install_snapshot_timeout(&core_, 2 * timeout);
  raft_set_max_catch_up_round_duration(&core_, 2 * timeout);
  raft_set_pre_vote(&core_, true);
  raft_set_snapshot_threshold(&core_, 1);  // It asks every time, and snapshot_is_due() decides.
  raft_set_snapshot_trailing(&core_, trailing_entries);
  REGENT_CHECK(raft_start(&core_) == 0);
}

RaftNode::~RaftNode() { raft_close(&core_, nullptr); }

void RaftNode::provide_storage() {
  io_.load = [](raft_io* io, raft_term* term, raft_id* voted_for, raft_snapshot** snapshot,
                raft_index* first, raft_entry** entries, std::size_t* count) {
    const RaftLog& log = node_of(io).log_;
    *term = log.ballot.term;
    *voted_for = to_library(log.ballot.voted_for);
    *snapshot = log.snapshot.index > 0 ? to_library(log.snapshot) : nullptr;
    *first = log.snapshot.index + 1;
    *entries = to_library(log.entries, false);
    *count = log.entries.size();
    return 0;
  };
  io_.set_term = [](raft_io* io, raft_term term) {
    node_of(io).record(Ballot{static_cast<Term>(term)});
    return 0;
  };
  io_.set_vote = [](raft_io* io, raft_id candidate) {
    RaftNode& node = node_of(io);
    node.record(Ballot{node.log_.ballot.term, static_cast<MemberId>(candidate)});
    return 0;
  };
  io_.append = [](raft_io* io, raft_io_append* request, const raft_entry* entries, unsigned count,
                  raft_io_append_cb done) {
    RaftNode& node = node_of(io);
    node.record(Suffix{node.log_.last_index() + 1, from_library(entries, count)});
    node.completions_.emplace_back([=] { done(request, 0); });
    return 0;
  };
  io_.truncate = [](raft_io* io, raft_index first) {
    node_of(io).record(Suffix{static_cast<Index>(first)});
    return 0;
  };
  io_.snapshot_put = [](raft_io* io, unsigned trailing, raft_io_snapshot_put* request,
                        const raft_snapshot* snapshot, raft_io_snapshot_put_cb done) {
    RaftNode& node = node_of(io);
    // The leader's snapshot must be stored. Our own only repeats entries that are.
    if (trailing == 0) {
      node.record(from_library(*snapshot));
    } else {
      REGENT_CHECK(node.log_.apply(from_library(*snapshot)));
    }
    node.effects_.log_shrank = true;
    node.bytes_since_snapshot_ = 0;
    node.completions_.emplace_back([=] { done(request, 0); });
    return 0;
  };
  io_.snapshot_get = [](raft_io* io, raft_io_snapshot_get* request, raft_io_snapshot_get_cb done) {
    RaftNode& node = node_of(io);
    node.completions_.emplace_back(
        [request, done, copy = to_library(node.log_.snapshot)] { done(request, copy, 0); });
    return 0;
  };
}

void RaftNode::provide_surroundings() {
  io_.init = [](raft_io*, raft_id, const char*) { return 0; };
  io_.close = [](raft_io* io, raft_io_close_cb done) { done(io); };
  io_.start = [](raft_io* io, unsigned, raft_io_tick_cb on_tick, raft_io_recv_cb on_message) {
    node_of(io).on_tick_ = on_tick;
    node_of(io).on_message_ = on_message;
    return 0;
  };
  io_.send = [](raft_io* io, raft_io_send* request, const raft_message* message,
                raft_io_send_cb done) { return node_of(io).send(request, *message, done); };
  io_.time = [](raft_io* io) { return node_of(io).now_; };
  // From the upper half, so that the library's own timer only backs up Consensus::stand().
  io_.random = [](raft_io* io, int least, int most) {
    return most - static_cast<int>(node_of(io).host_.random() % ((most - least) / 2 + 1));
  };
}

void RaftNode::provide_state_machine() {
  machine_.apply = [](raft_fsm* machine, const raft_buffer* command, void** result) {
    RaftNode& node = node_of(machine);
    const auto index = static_cast<Index>(node.core_.last_applied) + 1;
    node.bytes_since_snapshot_ += static_cast<std::int64_t>(command->len) + entry_overhead;
    *result = nullptr;
    return node.host_.apply({node.log_.term_at(index), index}, view_of(*command)) ? 0
                                                                                  : RAFT_MALFORMED;
  };
  machine_.snapshot = [](raft_fsm* machine, raft_buffer** buffers, unsigned* count) {
    const RaftNode& node = node_of(machine);
    if (!node.snapshot_is_due()) return RAFT_BUSY;
    *buffers = library_array<raft_buffer>(1);
    **buffers = to_library(ByteView(node.host_.save()));
    *count = 1;
    return 0;
  };
  machine_.restore = [](raft_fsm* machine, raft_buffer* state) {
    node_of(machine).host_.restore(view_of(*state));
    raft_free(state->base);
    return 0;
  };
}

bool RaftNode::snapshot_is_due() const {
  // Large metadata is rewritten less often, so that a commit's share of the cost stays the same.
  const std::int64_t due = std::max(host_.bytes_between_snapshots, std::ssize(log_.snapshot.data));
  // The library would put members that are not committed yet into the snapshot.
  return bytes_since_snapshot_ >= due &&
         !log_.changes_members_after(static_cast<Index>(core_.last_applied));
}

void RaftNode::record(LogUpdate update) {
  REGENT_CHECK(log_.apply(update));
  effects_.updates.push_back(std::move(update));
}

int RaftNode::send(raft_io_send* request, const raft_message& message, raft_io_send_cb done) {
  Member to = member_at(message.server_id, message.server_address);
  const bool reachable = host_.can_reach(to);
  if (reachable) effects_.messages.push_back({std::move(to), from_library(message)});
  // Told of a lost AppendEntries, the library would start that follower again from a snapshot.
  const bool failed = !reachable && message.type == RAFT_IO_INSTALL_SNAPSHOT;
  completions_.emplace_back([=] { done(request, failed ? RAFT_NOCONNECTION : 0); });
  return 0;
}

void RaftNode::complete_io() {
  for (; !completions_.empty(); completions_.pop_front()) completions_.front()();
}

void RaftNode::tick(Duration elapsed) {
  now_ += elapsed.count();
  on_tick_(&io_);
  complete_io();
}

void RaftNode::deliver(const Member& from, const RaftMessage& message) {
  const std::string address = library_address(from);
  raft_message converted = to_library(from.id, message);
  converted.server_address = address.c_str();
  on_message_(&io_, &converted);
  complete_io();
}

void RaftNode::propose(ByteView command) {
  const raft_buffer buffer = to_library(command);
  const auto release = [](struct raft_apply* request, int, void*) { raft_free(request); };
  REGENT_CHECK(raft_apply(&core_, library_array<struct raft_apply>(1), &buffer, 1, release) == 0);
  complete_io();
}

}  // namespace regent::quorum
