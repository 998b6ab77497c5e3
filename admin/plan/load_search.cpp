// The method of multipliers, with one partition changed at a time.
//
// Each broker has a price for each measure, which rises while it is above the band and falls while
// it is below. A sweep offers every partition its best step at those prices, less what the step
// copies. A quadratic penalty keeps them from all rushing to one broker. It starts soft, so that
// the prices settle near those of the linear programme and heavy partitions can change places; as
// it stiffens, only ever lighter partitions can still move, and they close the last gaps.

#include "admin/plan/load_search.h"

#include <cmath>
#include <limits>
#include <numeric>

#include "cluster/base/scramble.h"

namespace regent {
namespace {

// Costs and loads are in units of a broker's mean share.

/// What a copy costs besides its bytes, as a part of the mean replica's size.
constexpr double copy_charge = 0.03;
/// What a new preferred leader costs, and one replica too many of a topic, in copy charges.
constexpr double election_charge = 0.1;
constexpr double crowding_charge = 1;
/// What it is worth copying to bring a broker one unit nearer to the band.
constexpr double worth_of_balance = 10;
/// Makes one broker far outside the band count for more than several just outside it.
constexpr double weight_of_squares = 5;
/// The worth of one unit of the margin between the band and the aim.
constexpr double worth_of_margin = 0.2;
/// What moving a partition of estimated load costs besides, in copy charges.
constexpr double estimate_charge = 30;
/// The bound on a multiplier, which would otherwise grow for ever where the band is out of reach.
constexpr double highest_price = 10;
/// The penalty for a distance d is stiffness * d * d / 2.
constexpr double softest = 0.05;
constexpr double stiffest = 1000;
/// The part of the penalty's slope that is added to a multiplier after each sweep.
constexpr double price_step = 0.7;
/// The aim, as a part of the band. Rates wobble, so traffic is given a margin.
constexpr double disk_aim = 0.995;
constexpr double traffic_aim = 0.92;
constexpr double reordering_aim = 0.6;
/// A replica is offered at most this many brokers in one sweep.
constexpr int most_offers = 8;
/// A run makes about this many visits to partitions, within the bounds on its sweeps.
constexpr double visits_per_run = 1.5e6;
constexpr int fewest_sweeps = 50;
constexpr int most_sweeps = 300;
/// A run within the band ends after a quarter of its sweeps in a row have gained less than this.
constexpr double least_progress = 0.001;
/// A few heavy partitions fit only in a few ways, so a small cluster gets further runs.
constexpr int most_partitions_to_retry = 1000;
constexpr int retries = 4;

constexpr double never = std::numeric_limits<double>::infinity();

class LoadSearch {
 public:
  explicit LoadSearch(const SearchTask& task)
      : task_(task),
        layout_(task.problem.layout),
        units_(task.model.units()),
        band_(in_units(task.model.limits())),
        brokers_(band_.size()),
        lowest_prices_(layout_.rack_count() + 1) {
    add_items();
    count_topics();
    restore(position_);
  }

  Arrangement run() && {
    const Position start = position_;
    aim_at(traffic_aim);
    keep_as_best();
    if (!outside_band(first_leader_measure)) anneal({.copies = false});
    if (task_.can_afford_band) anneal_with_copies();
    if (best_merit_.outside && task_.most_bytes < never) {
      // A penalty alone takes the steps in the order of their worth, until the bytes run out.
      restore(start);
      anneal({.priced = false, .most_bytes = task_.most_bytes});
    }
    undo_needless_steps();
    if (!best_merit_.outside) {
      aim_at(reordering_aim);
      keep_as_best();
      anneal({.copies = false, .sweeps = fewest_sweeps / 3});
      undo_needless_steps();
    }
    return arrangement();
  }

 private:
  /// A partition. Its holders, and its homes at the origin, are runs of the flat arrays.
  struct Item {
    Loads loads{};
    double bytes = 0;
    double copy_cost = 0;
    int partition = 0;
    int first = 0;
    int factor = 0;
    int first_home = 0;
    int homes = 0;
    int home_leader = -1;
    int first_cell = 0;  ///< Of its topic, in spare_.
    bool pinned = false;
    bool keeps_racks = false;  ///< No replica of it can go to another rack.
  };

  struct Broker {
    Loads load{};
    LoadLimits free{};        ///< Where the penalty starts: the aim, drawn in by the multipliers.
    LoadLimits multiplier{};  ///< For being too low, and too high.
    Loads price{};            ///< The penalty's slope at `load`.
    double incoming = 0;
  };

  /// Each item's holders, with the leader first.
  using Position = std::vector<int>;

  /// The holder at `slot` is replaced by `to`, if there is one, and then `leader` leads.
  struct Step {
    double change = 0;
    int slot = 0;
    int to = -1;
    int leader = -1;
  };

  struct Stage {
    bool copies = true;
    bool priced = true;
    double most_bytes = never;
    int sweeps = 0;  ///< 0 means as many as the problem's size allows.
  };

  struct Merit {
    bool outside = true;
    double cost = never;
    auto operator<=>(const Merit&) const = default;
  };

  std::span<int> holders(const Item& item) {
    return std::span(position_).subspan(item.first, item.factor);
  }
  std::span<const int> homes(const Item& item) const {
    return std::span(homes_).subspan(item.first_home, item.homes);
  }
  bool is_copy(const Item& item, int broker) const { return !holds(homes(item), broker); }

  std::vector<LoadLimits> in_units(std::vector<LoadLimits> limits) const {
    for (auto& [low, high] : limits) {
      for (int at = 0; at < measure_count; ++at) {
        low[at] /= units_[at];
        high[at] /= units_[at];
      }
    }
    return limits;
  }
  void aim_at(double traffic) { aim_ = in_units(task_.model.limits(disk_aim, traffic)); }

  void add_items() {
    const Problem& problem = task_.problem;
    charge_ = copy_charge / units_[static_cast<int>(LoadMeasure::replicas)];
    std::vector<std::pair<double, int>> heaviest_first;
    for (int each = 0; each < std::ssize(problem.partitions); ++each) {
      const Loads& loads = task_.model.partitions[each].loads;
      heaviest_first.emplace_back(-std::inner_product(loads.begin(), loads.end(), units_.begin(),
                                                      0.0, std::plus(), std::divides()),
                                  each);
    }
    std::ranges::sort(heaviest_first);
    items_.reserve(heaviest_first.size());
    for (const auto& [weight, each] : heaviest_first) {
      const PartitionToPlace& given = problem.partitions[each];
      const PartitionLoad& load = task_.model.partitions[each];
      Item& item = items_.emplace_back();
      for (int at = 0; at < measure_count; ++at) item.loads[at] = load.loads[at] / units_[at];
      item.bytes = load.bytes;
      item.copy_cost = load.bytes / units_[static_cast<int>(LoadMeasure::disk)] + charge_;
      if (load.estimated) item.copy_cost += estimate_charge * charge_;
      item.partition = each;
      item.factor = given.factor;
      item.home_leader = task_.origin.leaders[each];
      item.first_cell = given.topic * layout_.broker_count();
      item.pinned = load.pinned;
      item.keeps_racks = std::ranges::all_of(problem.shares.at(given.factor),
                                             [](auto& rack) { return rack.least == rack.most; });
      item.first = append(position_, task_.start, each);
      item.first_home = append(homes_, task_.origin, each);
      item.homes = static_cast<int>(homes_.size()) - item.first_home;
    }
  }

  static int append(std::vector<int>& flat, const Arrangement& from, int partition) {
    const auto first = std::ssize(flat);
    std::ranges::copy(from.holders[partition], std::back_inserter(flat));
    std::ranges::sort(flat.begin() + first, flat.end(), {}, [&](int broker) {
      return std::pair(broker != from.leaders[partition], broker);
    });
    return static_cast<int>(first);
  }

  /// A broker may hold its share of a topic, rounded up, or whatever more it holds at the origin.
  void count_topics() {
    const Problem& problem = task_.problem;
    const int count = layout_.broker_count();
    constexpr int replicas = static_cast<int>(LoadMeasure::replicas);
    std::vector<int> held = problem.fixed_in_topic;
    std::vector<double> widths(problem.topic_starts.size());
    for (const Item& item : items_) {
      for (const int broker : homes(item)) ++held[item.first_cell + broker];
      widths[item.first_cell / count] += item.factor;
    }
    spare_.resize(held.size());
    for (int cell = 0; cell < std::ssize(held); ++cell) {
      const double part = task_.model.brokers[cell % count].share[replicas] / units_[replicas];
      const int fair = static_cast<int>(std::ceil(widths[cell / count] * part / count - 1e-6));
      spare_[cell] = std::max(fair, held[cell]) - problem.fixed_in_topic[cell];
    }
    for (int broker = 0; broker < count; ++broker) {
      for (int at = 0; at < measure_count; ++at) {
        brokers_[broker].load[at] = task_.model.brokers[broker].fixed[at] / units_[at];
      }
    }
    for (const Item& item : items_) account(item, 1);
  }

  /// The cost of a replica on `broker`, apart from its load. `held` says if it is there now.
  double replica_cost(const Item& item, int broker, bool held) const {
    const int too_many = (held ? 0 : 1) - spare_[item.first_cell + broker];
    return (is_copy(item, broker) ? item.copy_cost : 0) +
           std::max(0, too_many) * crowding_charge * charge_;
  }
  double leader_cost(const Item& item, int broker) const {
    return broker == item.home_leader ? 0 : election_charge * charge_;
  }

  /// Adds the item to its brokers, or with a `sign` of -1 takes it off them.
  void account(const Item& item, int sign) {
    const std::span<const int> list = holders(item);
    cost_ += sign * leader_cost(item, list[0]);
    for (const int broker : list) {
      Broker& state = brokers_[broker];
      cost_ += sign * replica_cost(item, broker, sign < 0);
      spare_[item.first_cell + broker] -= sign;
      if (is_copy(item, broker)) {
        state.incoming += sign * item.bytes;
        spent_ += sign * item.bytes;
      }
      for (int at = 0; at < (broker == list[0] ? measure_count : first_leader_measure); ++at) {
        state.load[at] += sign * item.loads[at];
      }
    }
  }

  void restore(const Position& wanted) {
    for (const Item& item : items_) {
      const auto list = std::span(wanted).subspan(item.first, item.factor);
      if (std::ranges::equal(list, holders(item))) continue;
      account(item, -1);
      std::ranges::copy(list, holders(item).begin());
      account(item, 1);
    }
  }

  void reprice(Broker& broker) const {
    for (int at = 0; at < measure_count; ++at) {
      broker.price[at] = stiffness_ * (std::max(0.0, broker.load[at] - broker.free.high[at]) -
                                       std::max(0.0, broker.free.low[at] - broker.load[at]));
    }
  }

  /// For each rack, and last for the whole cluster.
  void find_lowest_prices() {
    for (Loads& lowest : lowest_prices_) lowest.fill(never);
    for (int broker = 0; broker < layout_.broker_count(); ++broker) {
      for (Loads* lowest : {&lowest_prices_[layout_.rack_of(broker)], &lowest_prices_.back()}) {
        for (int at = 0; at < measure_count; ++at) {
          (*lowest)[at] = std::min((*lowest)[at], brokers_[broker].price[at]);
        }
      }
    }
  }

  /// What the three measures from `first` on cost at these prices. The penalty is convex, so this
  /// is a lower bound on what it would rise by.
  static double priced(const Loads& prices, const Item& item, int first) {
    return prices[first] * item.loads[first] + prices[first + 1] * item.loads[first + 1] +
           prices[first + 2] * item.loads[first + 2];
  }

  /// How much higher a broker's penalty is with those three measures of the item than without.
  double penalty(const Item& item, int broker, int first, bool held) const {
    const Broker& state = brokers_[broker];
    double sum = 0;
    for (int at = first; at < first + first_leader_measure; ++at) {
      const auto squared = [&](double load) {
        const double above = std::max(0.0, load - state.free.high[at]);
        const double below = std::max(0.0, state.free.low[at] - load);
        return above * above + below * below;
      };
      const double bare = held ? state.load[at] - item.loads[at] : state.load[at];
      sum += squared(bare + item.loads[at]) - squared(bare);
    }
    return sum * stiffness_ / 2;
  }

  double cost_to_lead(const Item& item, int broker, int leader) const {
    if (broker != leader && broker != item.home_leader) {
      const bool stays =
          leader == item.home_leader && (item.pinned || task_.model.brokers[leader].drained);
      if (stays || task_.model.brokers[broker].drained) return never;
    }
    return penalty(item, broker, first_leader_measure, broker == leader) +
           leader_cost(item, broker);
  }

  bool can_take(const Item& item, int from, int to) {
    if (!task_.problem.can_move(task_.problem.partitions[item.partition], holders(item), from,
                                to)) {
      return false;
    }
    if (!is_copy(item, to)) return !item.pinned;
    return brokers_[to].incoming + item.bytes <= task_.room[to] &&
           (is_copy(item, from) || spent_ + item.bytes <= stage_.most_bytes);
  }

  /// The step that lowers cost and penalty the most, if any changes them by less than `limit`.
  Step best_step(const Item& item, double limit) {
    const std::span<const int> list = holders(item);
    // The two cheapest leaders, so that one is left whichever replica goes.
    const double leading_now = cost_to_lead(item, list[0], list[0]);
    Step first{0, 0, -1, list[0]};
    Step second{never};
    for (const int broker : list.subspan(1)) {
      const Step step{cost_to_lead(item, broker, list[0]) - leading_now, 0, -1, broker};
      if (step.change < second.change) second = step;
      if (second.change < first.change) std::swap(first, second);
    }
    Step best = first.leader != list[0] && first.change < limit ? first : Step{limit};
    if (!stage_.copies) return best;
    for (int slot = 0; slot < item.factor; ++slot) {
      if (item.pinned && !is_copy(item, list[slot])) continue;
      offer_brokers(item, slot, first.leader == list[slot] ? second : first, leading_now, best);
    }
    return best;
  }

  /// Improves `best` by moving the replica at `slot`. `staying` is the best leader among the rest.
  void offer_brokers(const Item& item, int slot, const Step& staying, double leading_now,
                     Step& best) {
    const std::span<const int> list = holders(item);
    const int from = list[slot];
    const double saved = penalty(item, from, 0, true) + replica_cost(item, from, true);
    const auto at_best = [&](const Loads& prices) {
      return priced(prices, item, 0) - saved +
             std::min(staying.change, priced(prices, item, first_leader_measure) - leading_now);
    };
    const auto offer = [&](int to) {
      if (holds(list, to)) return;
      const double leading = cost_to_lead(item, to, list[0]) - leading_now;
      const double change = penalty(item, to, 0, false) + replica_cost(item, to, false) - saved +
                            std::min(leading, staying.change);
      if (change >= best.change || !can_take(item, from, to)) return;
      best = {change, slot, to, leading < staying.change ? to : staying.leader};
    };
    for (const int home : homes(item)) offer(home);

    const int rack = layout_.rack_of(from);
    const Loads& lowest = item.keeps_racks ? lowest_prices_[rack] : lowest_prices_.back();
    if (at_best(lowest) + item.copy_cost >= best.change) return;
    const int base = item.keeps_racks ? layout_.first_of(rack) : 0;
    const int count = item.keeps_racks ? layout_.size_of(rack) : layout_.broker_count();
    const std::uint64_t chance = scramble(item.first + slot, sweeps_made_);
    int at = static_cast<int>(chance * count >> 32);
    for (int left = std::min(count, most_offers); left > 0; --left) {
      if (at_best(brokers_[base + at].price) + item.copy_cost < best.change) offer(base + at);
      if (++at == count) at = 0;
    }
  }

  void take(const Item& item, const Step& step) {
    const std::span<int> list = holders(item);
    const int from = list[step.slot];
    account(item, -1);
    if (step.to >= 0) list[step.slot] = step.to;
    std::iter_swap(list.begin(), std::ranges::find(list, step.leader));
    account(item, 1);
    reprice(brokers_[from]);
    for (const int broker : list) reprice(brokers_[broker]);
  }

  /// Gives the number of steps taken.
  int sweep() {
    ++sweeps_made_;
    for (Broker& broker : brokers_) reprice(broker);
    find_lowest_prices();
    int steps = 0;
    for (const Item& item : items_) {
      const Step step = best_step(item, -charge_ * 1e-3);
      if (step.leader < 0) continue;
      take(item, step);
      if (++steps % (1 + layout_.broker_count() / 4) == 0) find_lowest_prices();
    }
    return steps;
  }

  void anneal(const Stage& stage) {
    stage_ = stage;
    const int sweeps =
        stage.sweeps > 0
            ? stage.sweeps
            : std::clamp(static_cast<int>(visits_per_run / static_cast<double>(items_.size() + 1)),
                         fewest_sweeps, most_sweeps);
    for (Broker& broker : brokers_) broker.multiplier = {};
    double milestone = never;
    for (int made = 0, idle = 0; made < sweeps && idle < std::max(10, sweeps / 4); ++made) {
      stiffness_ = softest * std::pow(stiffest / softest, made / (sweeps - 1.0));
      for (std::size_t each = 0; each < brokers_.size(); ++each) {
        Broker& broker = brokers_[each];
        for (int at = 0; at < measure_count; ++at) {
          const auto shift = [&](double& multiplier, double overshoot) {
            if (!stage.priced) return 0.0;
            multiplier =
                std::clamp(multiplier + price_step * stiffness_ * overshoot, 0.0, highest_price);
            return multiplier / stiffness_;
          };
          const double low = aim_[each].low[at];
          const double high = aim_[each].high[at];
          broker.free.low[at] = low + shift(broker.multiplier.low[at], low - broker.load[at]);
          broker.free.high[at] = high - shift(broker.multiplier.high[at], broker.load[at] - high);
        }
      }
      sweep();
      if (spent_ <= task_.most_bytes && merit() < best_merit_) keep_as_best();
      if (best_merit_.outside || best_merit_.cost < (1 - least_progress) * milestone) {
        milestone = best_merit_.outside ? never : best_merit_.cost;
        idle = 0;
      } else {
        ++idle;
      }
    }
    restore(best_);
  }

  void anneal_with_copies() {
    if (best_merit_.outside || spent_ > 0) anneal({});
    for (int retry = 1; retry <= retries && std::ssize(items_) <= most_partitions_to_retry;
         ++retry) {
      if (best_merit_.outside) anneal({.sweeps = most_sweeps + retry});
    }
  }

  /// Takes every step that costs less and brings no broker further from the aim.
  void undo_needless_steps() {
    stage_ = {.most_bytes = task_.most_bytes};
    stiffness_ = 1e18;
    for (int left = 4; left > 0; --left) {
      for (std::size_t each = 0; each < brokers_.size(); ++each) {
        Broker& broker = brokers_[each];
        for (int at = 0; at < measure_count; ++at) {
          broker.free.low[at] = std::min(aim_[each].low[at], broker.load[at]) - 1e-11;
          broker.free.high[at] = std::max(aim_[each].high[at], broker.load[at]) + 1e-11;
        }
      }
      if (sweep() == 0) break;
      if (merit() < best_merit_) keep_as_best();
    }
    restore(best_);
  }

  /// How far the brokers are outside `limits`, with the squares of the distances weighed in.
  double distance(const std::vector<LoadLimits>& limits, double squares,
                  int measures = measure_count) const {
    constexpr double rounding = 1e-9;
    double sum = 0;
    for (std::size_t each = 0; each < brokers_.size(); ++each) {
      for (int at = 0; at < measures; ++at) {
        const double load = brokers_[each].load[at];
        const double gap = std::max(load - limits[each].high[at], limits[each].low[at] - load);
        if (gap > rounding) sum += gap + squares * gap * gap;
      }
    }
    return sum;
  }
  bool outside_band(int measures) const { return distance(band_, 0, measures) > 0; }

  Merit merit() const {
    const double outside = distance(band_, weight_of_squares);
    return {outside > 0, cost_ + worth_of_balance * outside + worth_of_margin * distance(aim_, 0)};
  }
  void keep_as_best() {
    best_ = position_;
    best_merit_ = merit();
  }

  Arrangement arrangement() {
    Arrangement found{Placement(items_.size()), std::vector<int>(items_.size())};
    for (const Item& item : items_) {
      const std::span<const int> list = holders(item);
      found.holders[item.partition].assign(list.begin(), list.end());
      found.leaders[item.partition] = list[0];
    }
    return found;
  }

  const SearchTask& task_;
  const RackLayout& layout_;
  Loads units_;
  std::vector<LoadLimits> band_;
  std::vector<LoadLimits> aim_;
  double charge_ = 0;
  std::vector<Item> items_;
  std::vector<int> homes_;

  Position position_;
  std::vector<Broker> brokers_;
  std::vector<int> spare_;  ///< How many more of a topic a broker may hold free of charge.
  double cost_ = 0;
  double spent_ = 0;  ///< Bytes.

  Stage stage_;
  double stiffness_ = 0;
  std::vector<Loads> lowest_prices_;
  int sweeps_made_ = 0;
  Position best_;
  Merit best_merit_;
};

}  // namespace

Arrangement search_for_balance(const SearchTask& task) { return LoadSearch(task).run(); }

}  // namespace regent
