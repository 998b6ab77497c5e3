#pragma once

#include "fmt/core.h"

#include <stdexcept>

#include "cluster/base/fields.h"

namespace regent::sim {

// clang-format off
/// What the cluster promises, in the order that docs/testing.md numbers them from 1.
REGENT_ENUM(Invariant,
  records_keep_their_offsets, members_hold_what_is_committed, replicas_agree, one_leader_per_epoch,
  watermark_needs_min_isr, readers_see_only_committed, stored_once_in_order,
  stale_messages_change_nothing, loss_is_recorded, recovers)
// clang-format on

/// Ends a run. It is thrown only between a broker's tasks, never through its code.
struct Violation : std::runtime_error {
  Violation(Invariant invariant, const std::string& detail)
      : std::runtime_error(fmt::format("invariant {} ({}): {}", static_cast<int>(invariant) + 1,
                                       name_of(invariant), detail)) {}
};

template <class... Args>
[[noreturn]] void violate(Invariant invariant, fmt::format_string<Args...> format, Args&&... args) {
  throw Violation(invariant, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace regent::sim
