#pragma once

#include "admin/plan/problem.h"

namespace regent {

/// The cost of changing which broker comes first in a replica list.
enum class Reordering {
  free,   ///< Its preferred leader changes anyway.
  minor,  ///< The list changes anyway, but could keep its preferred leader.
  major,  ///< Reordering would be the only change.
  forbidden,
};

/// Brings another broker to the front of some of `lists`, so that preferred leaders are as even as
/// any reordering can make them, with the fewest major and then the fewest minor reorderings. It
/// never brings a drained broker to the front.
void even_leaders(const Problem& problem, const std::vector<Reordering>& reorderings,
                  std::vector<Holders>& lists);

}  // namespace regent
