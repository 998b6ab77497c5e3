#include "cluster/quorum/libraft/raft_values.h"

#include <span>

#include "cluster/base/result.h"
#include "cluster/base/text.h"

namespace regent::quorum {
namespace {

std::int64_t ours(unsigned long long number) { return static_cast<std::int64_t>(number); }
unsigned long long theirs(std::int64_t number) { return static_cast<unsigned long long>(number); }

char* library_bytes(std::size_t size) {
  auto* bytes = static_cast<char*>(raft_malloc(std::max<std::size_t>(size, 1)));
  REGENT_CHECK(bytes != nullptr);
  return bytes;
}

raft_configuration library_members(const std::vector<Member>& members) {
  raft_configuration configuration;
  raft_configuration_init(&configuration);
  for (const Member& member : members) {
    const int failure = raft_configuration_add(&configuration, to_library(member.id),
                                               library_address(member).c_str(),
                                               member.votes ? RAFT_VOTER : RAFT_SPARE);
    REGENT_CHECK(failure == 0);
  }
  return configuration;
}

}  // namespace

std::string library_address(const Member& member) {
  const Endpoint& endpoint = member.address.endpoint;
  return fmt::format("{} {} {} {}", raw(member.id), member.address.broker, endpoint.port,
                     endpoint.host);
}

Member member_at(raft_id id, const char* address) {
  const std::vector<std::string_view> words = split(address, ' ');
  REGENT_CHECK(words.size() >= address_words);
  return {
      static_cast<MemberId>(id),
      {static_cast<BrokerId>(parse_integer(words[1]).value_or(-1)),
       {std::string(words[3]), static_cast<std::uint16_t>(parse_integer(words[2]).value_or(0))}}};
}

std::vector<Member> from_library(const raft_configuration& configuration) {
  std::vector<Member> members;
  for (const raft_server& server : std::span(configuration.servers, configuration.n)) {
    members.push_back(member_at(server.id, server.address));
    members.back().votes = server.role == RAFT_VOTER;
  }
  return members;
}

std::vector<Entry> from_library(const raft_entry* entries, std::size_t count) {
  std::vector<Entry> copies;
  for (const raft_entry& entry : std::span(entries, count)) {
    copies.push_back({ours(entry.term), entry.type == RAFT_CHANGE, Bytes(view_of(entry.buf))});
  }
  return copies;
}

Snapshot from_library(const raft_snapshot& snapshot) {
  REGENT_CHECK(snapshot.n_bufs == 1);
  return {ours(snapshot.index), ours(snapshot.term), from_library(snapshot.configuration),
          ours(snapshot.configuration_index), Bytes(view_of(*snapshot.bufs))};
}

RaftMessage from_library(const raft_message& message) {
  switch (message.type) {
    case RAFT_IO_APPEND_ENTRIES: {
      const raft_append_entries& it = message.append_entries;
      return AppendEntries{ours(it.term),
                           {ours(it.prev_log_term), ours(it.prev_log_index)},
                           ours(it.leader_commit),
                           from_library(it.entries, it.n_entries)};
    }
    case RAFT_IO_APPEND_ENTRIES_RESULT: {
      const raft_append_entries_result& it = message.append_entries_result;
      return AppendResult{ours(it.term), ours(it.rejected), ours(it.last_log_index)};
    }
    case RAFT_IO_REQUEST_VOTE: {
      const raft_request_vote& it = message.request_vote;
      return RequestVote{ours(it.term),
                         {ours(it.last_log_term), ours(it.last_log_index)},
                         it.pre_vote,
                         it.disrupt_leader};
    }
    case RAFT_IO_REQUEST_VOTE_RESULT: {
      const raft_request_vote_result& it = message.request_vote_result;
      return VoteResult{ours(it.term), it.vote_granted, it.pre_vote == raft_tribool_true};
    }
    default: {
      REGENT_CHECK(message.type == RAFT_IO_INSTALL_SNAPSHOT);
      const raft_install_snapshot& it = message.install_snapshot;
      return InstallSnapshot{ours(it.term),
                             {ours(it.last_index), ours(it.last_term), from_library(it.conf),
                              ours(it.conf_index), Bytes(view_of(it.data))}};
    }
  }
}

raft_buffer to_library(ByteView bytes) {
  char* copy = library_bytes(bytes.size());
  bytes.copy(copy, bytes.size());
  return {copy, bytes.size()};
}

raft_snapshot* to_library(const Snapshot& snapshot) {
  auto* buffer = library_array<raft_buffer>(1);
  *buffer = to_library(ByteView(snapshot.data));
  auto* copy = library_array<raft_snapshot>(1);
  *copy = {theirs(snapshot.index),
           theirs(snapshot.term),
           library_members(snapshot.members),
           theirs(snapshot.members_index),
           buffer,
           1};
  return copy;
}

raft_entry* to_library(const std::vector<Entry>& entries, bool in_one_block) {
  if (entries.empty()) return nullptr;
  std::size_t total = 0;
  for (const Entry& entry : entries) total += entry.data.size();
  char* const block = in_one_block ? library_bytes(total) : nullptr;
  char* unused = block;
  auto* copies = library_array<raft_entry>(entries.size());
  for (raft_entry* copy = copies; const Entry& entry : entries) {
    char* data = in_one_block ? std::exchange(unused, unused + entry.data.size())
                              : library_bytes(entry.data.size());
    entry.data.copy(data, entry.data.size());
    const auto type =
        static_cast<unsigned short>(entry.changes_members ? RAFT_CHANGE : RAFT_COMMAND);
    *copy++ = {theirs(entry.term), type, {data, entry.data.size()}, block};
  }
  return copies;
}

raft_message to_library(MemberId from, const RaftMessage& message) {
  raft_message out{};
  out.server_id = to_library(from);
  std::visit(
      Overloaded{
          [&](const AppendEntries& it) {
            out.type = RAFT_IO_APPEND_ENTRIES;
            out.append_entries = {theirs(it.term),
                                  theirs(it.previous.index),
                                  theirs(it.previous.term),
                                  theirs(it.committed),
                                  to_library(it.entries, true),
                                  static_cast<unsigned>(it.entries.size())};
          },
          [&](const AppendResult& it) {
            out.type = RAFT_IO_APPEND_ENTRIES_RESULT;
            out.append_entries_result = {theirs(it.term), theirs(it.rejected),
                                         theirs(it.last_index)};
          },
          [&](const RequestVote& it) {
            out.type = RAFT_IO_REQUEST_VOTE;
            out.request_vote = {theirs(it.term),     out.server_id,      theirs(it.log.index),
                                theirs(it.log.term), it.at_leaders_wish, it.pre_vote};
          },
          [&](const VoteResult& it) {
            out.type = RAFT_IO_REQUEST_VOTE_RESULT;
            out.request_vote_result = {theirs(it.term), it.granted, TO_RAFT_TRIBOOL(it.pre_vote)};
          },
          [&](const InstallSnapshot& it) {
            const Snapshot& snapshot = it.snapshot;
            out.type = RAFT_IO_INSTALL_SNAPSHOT;
            out.install_snapshot = {theirs(it.term),
                                    theirs(snapshot.index),
                                    theirs(snapshot.term),
                                    library_members(snapshot.members),
                                    theirs(snapshot.members_index),
                                    to_library(ByteView(snapshot.data))};
          },
          [&](const TimeoutNow& it) {
            out.type = RAFT_IO_TIMEOUT_NOW;
            out.timeout_now = {theirs(it.term), theirs(it.log.index), theirs(it.log.term)};
          },
      },
      message);
  return out;
}

}  // namespace regent::quorum
