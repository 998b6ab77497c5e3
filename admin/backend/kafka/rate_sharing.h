#pragma once

// A Kafka broker has one rate for each side of all throttles, and no way to set it conditionally.
// These pure rules let several runs of Regent share it, each with its own journal: the lowest rate
// holds, a move's rate is never mistaken for a standing one, and the last run to end removes it.
// A run that gives way to a lower rate states its own in the topic's list, so the rate in force can
// only belong to a move that states none.

#include <limits>

#include "admin/backend/kafka/throttle_journal.h"

namespace regent {

/// Kafka reads both halves of a list's entry as 32-bit numbers.
inline constexpr std::int64_t highest_stated_rate = std::numeric_limits<std::int32_t>::max();

/// One rate of one broker, as just read. Its users leave out the moves that the caller is
/// throttling or releasing, and are sorted.
struct SharedRate {
  bool is_set = false;
  std::optional<std::string> value;     ///< Kafka 2.4 hides it.
  std::vector<TopicPartition> listed;   ///< Those listed in the way of a move, running or not.
  std::vector<TopicPartition> running;  ///< The running moves that it limits.
  std::map<TopicPartition, std::int64_t> stated;  ///< The own rates that listed moves state.
};

struct RateDecision {
  std::optional<NotedRate> note;  ///< What the journal holds afterwards.
  bool writes = false;
  std::optional<std::string> value;  ///< What to write; none removes the rate.
};

/// Throttles moves to `wanted.value`. `noted` is the journal's entry, if it has one. With
/// `set_for_these_moves`, a rate that is there belongs to these same moves.
RateDecision claim_rate(const SharedRate& rate, const NotedRate* noted, const NotedRate& wanted,
                        bool set_for_these_moves);

/// Gives the rate up as far as its other users allow. Call it again while a note remains.
/// `was_in_use` says that the caller's moves were listed for it until now.
RateDecision release_rate(const SharedRate& rate, const NotedRate& noted, bool was_in_use);

}  // namespace regent
