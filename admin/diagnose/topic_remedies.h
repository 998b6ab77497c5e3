#pragma once

// Commands that move a topic or lower its min ISR. Each is given only where the cluster's rules say
// that it will be accepted, will end, and costs no record. Not for use outside this folder.

#include "admin/diagnose/command_writer.h"
#include "admin/rules/rules.h"

namespace regent {

class TopicRemedies {
 public:
  /// All three arguments must outlive this object.
  TopicRemedies(const Snapshot& snapshot, const Rules& rules, const CommandWriter& commands)
      : snapshot_(snapshot), rules_(rules), commands_(commands) {}

  /// Whether every partition has a leader, is not moving, and is in sync on those of `brokers`
  /// that hold it.
  bool is_at_rest(const Topic& topic, const BrokerList& brokers) const;
  /// The lower min ISR that the topic needs during a move, if its own would stop writes.
  std::optional<std::int32_t> min_isr_while_moving(const Topic& topic) const;

  /// The command that moves the topic to `brokers`. Without `factor`, it keeps the current one.
  std::optional<std::string> move(const Topic& topic, const BrokerList& brokers,
                                  std::optional<std::int64_t> factor) const;
  std::optional<std::string> lower_min_isr(const Topic& topic, std::int32_t value) const;

 private:
  const Snapshot& snapshot_;
  const Rules& rules_;
  const CommandWriter& commands_;
};

}  // namespace regent
