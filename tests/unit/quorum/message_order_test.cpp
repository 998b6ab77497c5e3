// Consensus alone, on a network that loses, repeats and reorders messages. The simulated quorum's
// connections keep their order, so they seldom show what the library does with a late message.
// REGENT_QUORUM_SEEDS=FIRST-LAST runs other seeds.

#include <algorithm>
#include <deque>

#include "cluster/quorum/consensus.h"
#include "tests/unit/quorum/simulated_quorum.h"

namespace regent::quorum {
namespace {

class UnorderedQuorum {
 public:
  /// Members 1 to 3 are the first voters. Members 4 and 5 may be added.
  explicit UnorderedQuorum(std::uint64_t seed) : random_(seed) {
    std::vector<Member> voters;
    for (int id = 1; id <= 5; ++id) {
      Node& node = nodes_.emplace_back();
      node.self = {MemberId{id}, {BrokerId{id}, {"host", 9092}}, true};
      if (id <= 3) voters.push_back(node.self);
      start(node);
    }
    nodes_.front().consensus->found(voters, "0");
  }

  void step_at_random() {
    Node& node = nodes_[random_.between(0, 4)];
    Consensus& consensus = *node.consensus;
    const int kind = random_.between(0, 199);
    if (kind < 140) return deliver_any();
    if (kind < 170) {
      consensus.tick(100ms, true);
    } else if (kind < 185) {
      if (consensus.is_established()) consensus.propose(std::to_string(++proposed_));
    } else if (kind < 194) {
      change_members(node);
    } else if (kind < 197) {
      consensus.forget_leader();
      consensus.campaign();
    } else if (kind < 198) {
      start(node);
    } else if (consensus.is_established()) {
      const Member other = random_.pick(consensus.members());
      if (other.votes && other.id != node.self.id) consensus.transfer_leadership(other.id);
    }
    collect(node);
  }

  /// Delivers everything in order, until a new command has been applied by every member that votes.
  bool recovers() {
    const std::size_t before = history_.size();
    for (int round = 0; round < 600; ++round) {
      for (; !in_flight_.empty(); in_flight_.pop_front()) deliver(in_flight_.front());
      for (Node& node : nodes_) {
        Consensus& consensus = *node.consensus;
        consensus.tick(100ms, true);
        if (consensus.is_established()) {
          const auto is_current = [&](const Member& member) {
            return !member.votes || node_of(member.id).applied > before;
          };
          if (std::ranges::all_of(consensus.members(), is_current)) return true;
          consensus.propose(std::to_string(++proposed_));
        }
        collect(node);
      }
    }
    return false;
  }

 private:
  struct Node {
    Member self;
    RaftLog log;
    std::size_t applied = 0;  ///< Its state is this many commands of history_.
    std::unique_ptr<Consensus> consensus;
  };
  struct InFlight {
    Member from;
    Consensus::Outgoing outgoing;
  };

  Node& node_of(MemberId id) { return nodes_[raw(id) - 1]; }

  void start(Node& node) {
    const auto apply = [this, &node](EntryId at, ByteView command) {
      if (node.applied == history_.size()) history_.emplace_back(at, command);
      if (history_.at(node.applied++) != std::pair(at, Bytes(command))) FAIL("the logs differ");
      return true;
    };
    node.consensus = std::make_unique<Consensus>(
        node.self, node.log,
        Consensus::Host{
            .apply = apply,
            .save = [&node] { return std::to_string(node.applied); },
            .restore = [&node](ByteView state) { node.applied = std::stoul(Bytes(state)); },
            .can_reach = [](const Member&) { return true; },
            .random = [this] { return random_.next(); },
            .bytes_between_snapshots = random_.percent(50) ? 300 : 3000});
  }

  void change_members(Node& node) {
    Consensus& consensus = *node.consensus;
    const Member other = nodes_[random_.between(0, 4)].self;
    if (!consensus.can_change_members() || other.id == node.self.id) return;
    const std::vector<Member> members = consensus.members();
    const auto known = std::ranges::find(members, other.id, &Member::id);
    if (known == members.end()) return consensus.add(other);
    if (!known->votes) return consensus.promote(other.id);
    if (std::ranges::count_if(members, &Member::votes) > 2) consensus.remove(other.id);
  }

  void collect(Node& node) {
    if (node.consensus->has_halted()) FAIL("a leader has contradicted a committed entry");
    if (node.consensus->role() == Role::leader &&
        leaders_.emplace(node.log.election.term, node.self.id).first->second != node.self.id) {
      FAIL("a term has two leaders");
    }
    for (Consensus::Outgoing& outgoing : node.consensus->take_effects().messages) {
      in_flight_.push_back({node.self, std::move(outgoing)});
    }
  }

  /// Mostly a recent message, so that the quorum makes progress while old ones wait.
  void deliver_any() {
    if (in_flight_.empty()) return;
    const int last = static_cast<int>(in_flight_.size()) - 1;
    const int at = random_.between(random_.percent(10) ? 0 : std::max(0, last - 5), last);
    const InFlight chosen = in_flight_[at];
    if (!random_.percent(20)) in_flight_.erase(in_flight_.begin() + at);
    if (!random_.percent(10)) deliver(chosen);
    if (random_.percent(5)) in_flight_.push_front(chosen);
  }

  void deliver(const InFlight& message) {
    Node& receiver = node_of(message.outgoing.to.id);
    if (!receiver.consensus->receive(message.from, message.outgoing.message)) {
      FAIL("a member's message was taken for malformed");
    }
    collect(receiver);
  }

  sim::Random random_;
  std::deque<Node> nodes_;
  std::deque<InFlight> in_flight_;
  std::vector<std::pair<EntryId, Bytes>> history_;
  std::map<Term, MemberId> leaders_;
  int proposed_ = 0;
};

TEST_CASE("with messages in any order all members apply the same commands, and recover") {
  const auto [first, last] = sim::chosen_seeds(100);
  for (std::int64_t seed = first; seed <= last; ++seed) {
    CAPTURE(seed);
    UnorderedQuorum quorum(seed);
    for (int spell = 0; spell < 3; ++spell) {
      for (int step = 0; step < 3000; ++step) quorum.step_at_random();
      REQUIRE(quorum.recovers());
    }
  }
}

}  // namespace
}  // namespace regent::quorum
