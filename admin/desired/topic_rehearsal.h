#pragma once

#include "admin/desired/comparison.h"

namespace regent {

/// Plays one topic's steps in order on a copy of the cluster that has no other topic, so that each
/// is checked against what the earlier ones leave, at a cost that the other topics do not raise.
/// Refusals become the comparison's faults.
class TopicRehearsal {
 public:
  /// Both must outlive it.
  TopicRehearsal(const Snapshot& snapshot, Comparison& comparison);

  /// Turns to another topic. `desired` must outlive the calls that follow.
  void begin(const std::string& name, const DesiredTopic& desired);
  /// Adds the step to the comparison if the cluster would take it. Gives the partitions that a new
  /// topic would have, and otherwise 0.
  std::size_t take(ApplyStep step);
  /// Checks the moves, and goes on as if they and those under way had ended.
  bool move(const std::vector<Assignment>& moves, const FileLine& where);

  /// The topic's min.insync.replicas, not yet capped, after this change.
  std::int32_t min_isr_after(const AlterConfigs& change) const;
  /// The highest min ISR at which writes go on during these moves, if `configured` is too high.
  std::optional<std::int32_t> min_isr_for_moving(const std::vector<Assignment>& moves,
                                                 std::int32_t configured) const;

  /// Adds what the rules have remarked to the comparison's warnings.
  void finish();

 private:
  Result<AdminReply> answer(AdminRequest request, const FileLine& where);
  void remark(const std::vector<std::string>& warnings);
  void settle_min_isr();

  const Snapshot& whole_;
  Comparison& comparison_;
  Snapshot alone_;
  std::string name_;
  const DesiredTopic* desired_ = nullptr;
  std::map<std::string, std::vector<std::string>> remarks_;  ///< With the topics they are about.
};

}  // namespace regent
