#include "admin/plan/fair_shares.h"

#include <cmath>
#include <limits>
#include <numeric>

namespace regent {
namespace {

/// The highest level up to `top` at which `filled(level)`, which never falls, is at most `total`.
double fill_level(double top, double total, const auto& filled) {
  double level = 0;
  for (int bit = 1; bit < std::numeric_limits<double>::digits; ++bit) {
    const double tried = level + std::ldexp(top, -bit);
    if (filled(tried) <= total) level = tried;
  }
  return level;
}

}  // namespace

std::vector<double> fair_shares(const Problem& problem, const Divisible& load, double tolerance) {
  const RackLayout& layout = problem.layout;
  std::map<std::int32_t, double> by_factor;
  for (std::size_t at = 0; at < load.partitions.size(); ++at) {
    by_factor[problem.partitions[at].factor] += load.partitions[at];
  }
  std::vector<double> least(layout.rack_count());
  for (int broker = 0; broker < layout.broker_count(); ++broker) {
    least[layout.rack_of(broker)] += load.fixed[broker];
  }
  std::vector<double> most = least;
  double total = std::reduce(least.begin(), least.end());
  double one_of_each = 0;
  for (const auto& [factor, amount] : by_factor) {
    total += load.per_replica ? amount * factor : amount;
    one_of_each += amount;
    for (int rack = 0; rack < layout.rack_count(); ++rack) {
      const RackShare share = load.per_replica ? problem.shares.at(factor)[rack] : RackShare{0, 1};
      least[rack] += amount * share.least;
      most[rack] += amount * share.most;
    }
  }

  const auto on_broker = [&](int broker, double level) {
    return std::clamp(level * load.weights[broker], load.fixed[broker],
                      load.fixed[broker] + one_of_each);
  };
  const auto in_rack = [&](int rack, double level) {
    double sum = 0;
    for (int at = 0; at < layout.size_of(rack); ++at) {
      sum += on_broker(layout.first_of(rack) + at, level);
    }
    return sum;
  };
  const auto allowed_in_rack = [&](int rack, double level) {
    return std::clamp(in_rack(rack, level), least[rack], most[rack]);
  };
  const double top = total / std::ranges::min(load.weights);
  const double common = fill_level(top, total, [&](double level) {
    double sum = 0;
    for (int rack = 0; rack < layout.rack_count(); ++rack) sum += allowed_in_rack(rack, level);
    return sum;
  });

  const double weight = std::reduce(load.weights.begin(), load.weights.end());
  std::vector<double> forced;
  std::vector<double> proportional;
  bool is_near = true;
  for (int rack = 0; rack < layout.rack_count(); ++rack) {
    const double own = fill_level(top, allowed_in_rack(rack, common),
                                  [&](double level) { return in_rack(rack, level); });
    for (int broker = layout.first_of(rack); broker < layout.first_of(rack + 1); ++broker) {
      forced.push_back(on_broker(broker, own));
      proportional.push_back(total * load.weights[broker] / weight);
      is_near &= std::abs(forced.back() - proportional.back()) < tolerance * proportional.back();
    }
  }
  return is_near ? proportional : forced;
}

}  // namespace regent
