#pragma once

#include "admin/plan/problem.h"

namespace regent {

/// One quantity, such as bytes on disk, that is to be shared among a problem's brokers.
struct Divisible {
  std::vector<double> partitions;  ///< What each replica brings, or else each leader.
  bool per_replica = true;
  std::vector<double> fixed;    ///< What each broker has besides.
  std::vector<double> weights;  ///< Of each broker.
};

/// What each broker would have if partitions could be cut as finely as we like. That is in
/// proportion to the weights, unless racks or fixed load force some broker further from it than
/// the fraction `tolerance`.
std::vector<double> fair_shares(const Problem& problem, const Divisible& load, double tolerance);

}  // namespace regent
