#pragma once

#include "admin/plan/load_model.h"

namespace regent {

struct SearchTask {
  const Problem& problem;
  const LoadModel& model;
  const Arrangement& origin;    ///< Whatever differs from this costs a copy or an election.
  const Arrangement& start;     ///< Must be valid.
  std::vector<double> room;     ///< The bytes that may be copied to each broker.
  double most_bytes = 0;        ///< That may be copied in all.
  bool can_afford_band = true;  ///< False if the band is known to need more than that.
};

/// An arrangement within the model's band that copies few bytes, or else the nearest to the band
/// that is worth its copies. It does not depend on the order of each partition's holders.
Arrangement search_for_balance(const SearchTask& task);

}  // namespace regent
