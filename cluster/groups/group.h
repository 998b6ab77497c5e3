#pragma once

#include <map>
#include <set>

#include "cluster/base/time.h"
#include "cluster/groups/group_records.h"
#include "cluster/wire/describe_groups.h"
#include "cluster/wire/join_group.h"
#include "cluster/wire/sync_group.h"

namespace regent {

/// Who a request claims to come from.
struct MemberClaim {
  std::string id;
  std::optional<std::string> instance_id;  ///< Of a static member.
  std::int32_t generation = -1;
};

/// One group's membership under Kafka's classic protocol. Members join, the leader among them
/// assigns, and the assignment is handed out once it is stored.
///
/// Every reply callback is called once, perhaps from inside the call that it was passed to, and
/// must not call back into the group.
class Group {
 public:
  using Time = Duration;  ///< Since any fixed moment.
  using JoinReply = Callback<const wire::JoinGroupResponse&>;
  using SyncReply = Callback<const wire::SyncGroupResponse&>;
  enum class State { empty, preparing_rebalance, completing_rebalance, stable };

  static constexpr std::size_t longest_name = 1024;
  static constexpr std::size_t most_protocols = 16;
  /// The leader is sent all its members' metadata in one reply.
  static constexpr std::int64_t most_bytes = 32 * mebibyte;

  struct PendingJoin {
    wire::Version version = 0;
    std::string fresh_member_id;  ///< Assigned to the member if it has no id yet.
    std::string client_id;
    std::string client_host;
    Duration initial_delay{};  ///< How long an empty group waits for more to join.
    std::size_t most_members = SIZE_MAX;
    std::int64_t spare_bytes = most_bytes;  ///< How much the broker lets the group grow.
  };

  /// Takes up where the last coordinator left off. Every member gets a full session.
  void restore(const StoredGroup& stored, Time now);
  /// What must be stored now, if anything. Answer with on_stored(), passing its generation.
  std::optional<StoredGroup> take_unstored();
  void on_stored(std::int32_t generation, wire::KafkaError error, Time now);

  void join(const wire::JoinGroupRequest& request, const PendingJoin& joiner, Time now,
            JoinReply reply);
  void sync(const wire::SyncGroupRequest& request, Time now, SyncReply reply,
            std::int64_t spare_bytes = most_bytes);
  wire::KafkaError heartbeat(const MemberClaim& claim, Time now);
  wire::KafkaError leave(const MemberClaim& claim, Time now);
  wire::KafkaError check_commit(const MemberClaim& claim, Time now);
  /// Drops members whose sessions have run out, and ends waits that are over.
  void tick(Time now);
  /// Answers everyone who is waiting with `error`.
  void abandon(wire::KafkaError error);

  State state() const { return state_; }
  /// As Kafka spells it.
  std::string_view state_name() const;
  const std::string& protocol_type() const { return protocol_type_; }
  /// True if the group has no members, and no new member holds an id that it has yet to join with.
  bool is_idle() const { return state_ == State::empty && promised_.empty(); }
  /// The topics that the members subscribe to; none if that cannot be determined.
  std::optional<std::set<std::string>> subscribed_topics() const;
  /// Estimates the memory that the members use.
  std::int64_t memory_bytes() const;
  wire::DescribeGroupsResponse::Group describe() const;

 private:
  using Protocols = std::vector<std::pair<std::string, Bytes>>;
  struct Member {
    std::optional<std::string> instance_id;
    std::string client_id;
    std::string client_host;
    Duration rebalance_timeout{};
    Duration session_timeout{};
    Protocols protocols;  ///< By preference, each with its metadata.
    Bytes assignment;
    Time heard{};
    JoinReply joining;
    SyncReply syncing;
    /// A static member that has taken its predecessor's place is answered once that is stored.
    std::optional<wire::JoinGroupResponse> deferred_answer;

    const Bytes* metadata_for(std::string_view protocol) const;
    /// Estimates the member's memory, not counting its assignment.
    std::int64_t memory_bytes() const;
  };
  using Members = std::map<std::string, Member>;

  /// A member's fixed memory cost, including its id and allocator overhead.
  static constexpr std::int64_t bytes_per_member = 1024;

  // group.cpp
  bool may_grow_by(std::int64_t bytes, std::int64_t spare_bytes) const;
  Members::iterator find_instance(const std::optional<std::string>& instance_id);
  wire::KafkaError check_member(const MemberClaim& claim);
  wire::KafkaError check_generation(const MemberClaim& claim, Time now);
  void remove_member(Members::iterator member, wire::KafkaError told, Time now);
  void answer_sync(Member& member, wire::KafkaError error, Time now) const;

  // rebalance.cpp
  bool accepts(const wire::JoinGroupRequest& request) const;
  bool has_room_for(const wire::JoinGroupRequest& request, const PendingJoin& joiner);
  bool all_support(std::string_view protocol) const;
  std::string vote_on_protocol() const;
  /// Adds or updates the member. True if its protocols have changed.
  bool enrol(const std::string& id, const wire::JoinGroupRequest& request,
             const PendingJoin& joiner, Time now, JoinReply reply);
  void replace_static(Members::iterator old, const wire::JoinGroupRequest& request,
                      const PendingJoin& joiner, Time now, JoinReply reply);
  wire::JoinGroupResponse join_answer(const std::string& id) const;
  Duration rebalance_timeout() const;
  void begin_rebalance(Time now);
  void try_to_complete_join(Time now);

  State state_ = State::empty;
  std::int32_t generation_ = 0;
  std::string protocol_type_;
  std::optional<std::string> protocol_;
  std::optional<std::string> leader_;
  Members members_;
  /// Ids given to newcomers, who have until the time shown to come back with them.
  std::map<std::string, Time> promised_;
  Time deadline_{};                   ///< When the current join or sync phase times out.
  std::optional<Time> gather_until_;  ///< Only in a rebalance that began with an empty group.
  bool unstored_ = false;
  bool assigned_ = false;  ///< The leader's assignment for this generation has arrived.
  std::int32_t stores_running_ = 0;
};

}  // namespace regent
