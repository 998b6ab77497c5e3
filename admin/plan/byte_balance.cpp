#include "admin/plan/byte_balance.h"

#include <cmath>
#include <numeric>
#include <set>

#include "admin/plan/fair_shares.h"

namespace regent {
namespace {

std::vector<double> fair_byte_shares(const Problem& problem, double band) {
  Divisible bytes{.weights = std::vector<double>(problem.fixed.size(), 1)};
  for (const FixedLoad& load : problem.fixed)
    bytes.fixed.push_back(static_cast<double>(load.bytes));
  for (const PartitionToPlace& partition : problem.partitions) {
    bytes.partitions.push_back(static_cast<double>(partition.bytes));
  }
  return fair_shares(problem, bytes, band);
}

class ByteBalancer {
 public:
  ByteBalancer(const Problem& problem, double band)
      : problem_(problem),
        band_(band),
        brokers_(problem.every_broker()),
        shares_(fair_byte_shares(problem, band)),
        placement_(problem.partitions.size()),
        held_(brokers_.size()),
        largest_first_(problem.partitions.size()) {
    std::iota(largest_first_.begin(), largest_first_.end(), 0);
    std::ranges::sort(largest_first_, {}, [&](int each) { return std::pair(-size(each), each); });
    for (const int broker : brokers_) {
      surplus_.push_back(static_cast<double>(problem.fixed[broker].bytes) - shares_[broker]);
    }
  }

  Placement balance() && {
    make_forced_changes();
    fill_deficits();
    refine();
    undo_needless_copies();
    return std::move(placement_);
  }

 private:
  /// A replica that goes from one broker to another, perhaps in exchange for one that comes back.
  struct Step {
    int partition = -1;
    int from = 0;
    int to = 0;
    int returned = -1;
    double worth = -std::numeric_limits<double>::infinity();
  };

  /// The search aims a little inside the tolerance, so that it crosses the line in a few steps.
  static constexpr double aim = 0.9;
  /// Exchanges are tried only up to this many replica pairs. Brokers with more replicas have small
  /// ones, which can simply be moved.
  static constexpr std::size_t most_exchange_pairs = 100'000;
  /// Once a step has been found among this many replicas, less promising partners are passed over.
  static constexpr std::size_t enough_candidates = 5000;
  /// Bounds the search on clusters that cannot be evened; a few steps a broker are usual.
  static constexpr int most_steps_per_broker = 50;

  double size(int partition) const {
    return static_cast<double>(problem_.partitions[partition].bytes);
  }
  bool is_copy(int partition, int broker) const {
    return !holds(problem_.partitions[partition].present, broker);
  }
  bool within_tolerance(int broker, double change = 0) const {
    return std::abs(surplus_[broker] + change) < band_ * shares_[broker];
  }
  double miss(int broker, double change = 0) const {
    return std::max(0.0, std::abs(surplus_[broker] + change) - aim * band_ * shares_[broker]);
  }
  bool can_move(int partition, int from, int to) const {
    const PartitionToPlace& given = problem_.partitions[partition];
    return given.bytes > 0 && given.stale.empty() &&
           problem_.can_move(given, placement_[partition], from, to);
  }

  void move(int partition, int from, int to) {
    *std::ranges::find(placement_[partition], from) = to;
    std::erase(held_[from], partition);
    held_[to].push_back(partition);
    surplus_[from] -= size(partition);
    surplus_[to] += size(partition);
  }

  void make_forced_changes() {
    const auto load = [&](int partition, const Holders& holders, double sign) {
      for (const int broker : holders) surplus_[broker] += sign * size(partition);
    };
    for (const int each : largest_first_) load(each, problem_.partitions[each].present, 1);
    for (const int each : largest_first_) {
      const PartitionToPlace& given = problem_.partitions[each];
      load(each, given.present, -1);
      problem_.extend(given, placement_[each], given.present, [&](int broker) {
        return std::pair(holds(given.stale, broker), surplus_[broker]);
      });
      load(each, placement_[each], 1);
    }
    for (const int each : largest_first_) {
      load(each, placement_[each], -1);
      // Place empty partitions by replica count, or they would all go to one broker.
      problem_.extend(problem_.partitions[each], placement_[each], brokers_, [&](int broker) {
        return size(each) > 0 ? surplus_[broker] : static_cast<double>(held_[broker].size());
      });
      load(each, placement_[each], 1);
      for (const int broker : placement_[each]) held_[broker].push_back(each);
    }
  }

  /// Moves only what takes neither broker past its share, so that no byte is copied in vain.
  void fill_deficits() {
    for (const int partition : largest_first_) {
      for (const int from : Holders(placement_[partition])) {
        if (surplus_[from] < size(partition)) continue;
        int best = -1;
        for (const int to : brokers_) {
          const bool fits = -surplus_[to] >= size(partition);
          if (!fits || (best >= 0 && surplus_[to] >= surplus_[best])) continue;
          if (within_tolerance(from) && within_tolerance(to)) continue;
          if (can_move(partition, from, to)) best = to;
        }
        if (best >= 0) move(partition, from, best);
      }
    }
  }

  /// Takes the best step for the worst broker, until all are within tolerance or have no step.
  void refine() {
    std::set<int> stuck;
    for (auto left = most_steps_per_broker * std::ssize(brokers_); left > 0; --left) {
      int worst = -1;
      for (const int broker : brokers_) {
        if (within_tolerance(broker) || stuck.contains(broker)) continue;
        if (worst < 0 || miss(broker) > miss(worst)) worst = broker;
      }
      if (worst < 0) return;
      const Step step = best_step(worst);
      if (step.partition < 0) {
        stuck.insert(worst);
        continue;
      }
      move(step.partition, step.from, step.to);
      if (step.returned >= 0) move(step.returned, step.to, step.from);
      stuck.erase(step.from);
      stuck.erase(step.to);
    }
  }

  Step best_step(int worst) const {
    const bool giving = surplus_[worst] > 0;
    Holders partners = brokers_;
    std::ranges::sort(partners, {}, [&](int each) {
      return std::pair(giving ? surplus_[each] : -surplus_[each], each);
    });
    Step best;
    std::size_t examined = 0;
    for (const int partner : partners) {
      const int from = giving ? worst : partner;
      const int to = giving ? partner : worst;
      if (surplus_[from] - surplus_[to] <= band_ * shares_[worst]) break;
      if (best.partition >= 0 && examined > enough_candidates) break;
      examined += held_[from].size();
      improve_step(best, from, to, miss(worst));
    }
    return best;
  }

  void improve_step(Step& best, int from, int to, double price) const {
    std::vector<int> returnable{-1};
    if (held_[from].size() * held_[to].size() <= most_exchange_pairs) {
      std::ranges::copy_if(held_[to], std::back_inserter(returnable),
                           [&](int each) { return can_move(each, to, from); });
    }
    for (const int partition : held_[from]) {
      if (!can_move(partition, from, to)) continue;
      for (const int returned : returnable) {
        Step step{partition, from, to, returned};
        step.worth = worth_of(step, price);
        if (step.worth > best.worth) best = step;
      }
    }
  }

  /// How much the step reduces the two brokers' squared distance from their shares, minus `price`
  /// times the extra bytes to copy. A step that improves nothing is worth minus infinity.
  double worth_of(const Step& step, double price) const {
    const double shifted = size(step.partition) - (step.returned < 0 ? 0 : size(step.returned));
    const auto gain_at = [&](int broker, double change) {
      return miss(broker) * miss(broker) - miss(broker, change) * miss(broker, change);
    };
    const double gain = gain_at(step.from, -shifted) + gain_at(step.to, shifted);
    if (shifted <= 0 || gain <= 0) return Step().worth;
    const auto added = [&](int partition, int from, int to) {
      return size(partition) * (int{is_copy(partition, to)} - int{is_copy(partition, from)});
    };
    double copied = added(step.partition, step.from, step.to);
    if (step.returned >= 0) copied += added(step.returned, step.to, step.from);
    return gain - price / 2 * copied;
  }

  void undo_needless_copies() {
    for (const int partition : largest_first_) {
      for (const int from : Holders(placement_[partition])) {
        if (!is_copy(partition, from) || !within_tolerance(from, -size(partition))) continue;
        for (const int to : problem_.partitions[partition].present) {
          if (!within_tolerance(to, size(partition)) || !can_move(partition, from, to)) continue;
          move(partition, from, to);
          break;
        }
      }
    }
  }

  const Problem& problem_;
  double band_;
  Holders brokers_;
  std::vector<double> shares_;
  std::vector<double> surplus_;  ///< Bytes above the broker's share; negative for a deficit.
  Placement placement_;
  std::vector<std::vector<int>> held_;  ///< The partitions on each broker.
  std::vector<int> largest_first_;
};

}  // namespace

Placement balance_bytes(const Problem& problem, double band) {
  return ByteBalancer(problem, band).balance();
}

}  // namespace regent
