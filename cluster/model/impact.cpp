#include "cluster/model/impact.h"

#include <algorithm>

namespace regent {

bool Impact::waiting_helps() const {
  const auto passes = [](const AffectedPartition& affected) {
    return affected.obstacle == Obstacle::catching_up;
  };
  if (quorum_lost && quorum_lost->obstacle != Obstacle::catching_up) return false;
  return !safe() && std::all_of(offline.begin(), offline.end(), passes) &&
         std::all_of(under_min_isr.begin(), under_min_isr.end(), passes);
}

}  // namespace regent
