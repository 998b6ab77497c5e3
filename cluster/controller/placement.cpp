#include "cluster/controller/placement.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "cluster/base/check.h"
#include "cluster/base/scramble.h"
#include "cluster/model/rack_spread.h"

namespace regent {
namespace {

/// Counts a broker's replicas or leaderships. `in_topic` compares first, as it is balanced first.
struct PlacedCount {
  int in_topic = 0;
  int overall = 0;
  PlacedCount plus(int more) const { return {in_topic + more, overall + more}; }
  auto operator<=>(const PlacedCount&) const = default;
};

/// Decides how many replicas each broker gets, deals them out, and then orders each list.
/// Brokers go by their numbers in the RackLayout.
class Placer {
 public:
  Placer(const Metadata& metadata, const PlacementCounts& counts, const Topic* topic,
         const BrokerList& brokers, int factor)
      : layout_(metadata, brokers),
        shares_(layout_.shares(factor)),
        factor_(factor),
        seed_(counts.partitions),
        replicas_(brokers.size()),
        leads_(brokers.size()),
        quota_(brokers.size()),
        rack_quota_(shares_.size()),
        successions_(brokers.size(), std::vector<int>(brokers.size())) {
    count_cluster(counts);
    if (topic != nullptr) count_topic(*topic);
  }

  std::vector<BrokerList> place(int count) {
    set_quotas(count);
    for (int left = count; left > 0; --left) lists_.push_back(deal(left));
    for (std::vector<int>& list : lists_) {
      std::iter_swap(list.begin(),
                     std::ranges::min_element(list, {}, [&](int each) { return leads_[each]; }));
      leads_[list[0]] = leads_[list[0]].plus(1);
    }
    while (pass_on_a_leadership()) continue;

    std::vector<BrokerList> placed;
    for (std::vector<int>& list : lists_) {
      choose_successor(list);
      BrokerList& ids = placed.emplace_back();
      for (const int broker : list) ids.push_back(layout_.id_of(broker));
    }
    return placed;
  }

 private:
  void count_cluster(const PlacementCounts& counts) {
    for (const auto& [id, count] : counts.replicas) {
      if (const auto broker = layout_.number_of(id)) replicas_[*broker].overall = count;
    }
    for (const auto& [id, count] : counts.preferred_leaders) {
      if (const auto broker = layout_.number_of(id)) leads_[*broker].overall = count;
    }
    for (const auto& [ids, count] : counts.successions) {
      const auto first = layout_.number_of(ids.first);
      const auto second = layout_.number_of(ids.second);
      if (first && second) successions_[*first][*second] = count;
    }
  }

  void count_topic(const Topic& topic) {
    for (const PartitionState& state : topic.partitions) {
      const BrokerList& list = eventual_replicas(state);
      for (const BrokerId id : list) {
        const auto broker = layout_.number_of(id);
        if (!broker) continue;
        ++replicas_[*broker].in_topic;
        if (id == list.front()) ++leads_[*broker].in_topic;
      }
    }
  }

  /// Gives each replica to the emptiest broker that the racks allow, which is the most even result.
  void set_quotas(int count) {
    int spare = count * factor_;
    for (const RackShare& share : shares_) spare -= share.least * count;
    for (int given = 0; given < count * factor_; ++given) {
      const auto rank = [&](int broker) {
        return std::tuple(replicas_[broker].plus(quota_[broker]), leads_[broker].overall,
                          scramble(seed_, broker));
      };
      int best = -1;
      for (int broker = 0; broker < layout_.broker_count(); ++broker) {
        const int rack = layout_.rack_of(broker);
        const int limit = (spare > 0 ? shares_[rack].most : shares_[rack].least) * count;
        if (quota_[broker] == count || rack_quota_[rack] >= limit) continue;
        if (best < 0 || rank(broker) < rank(best)) best = broker;
      }
      const int rack = layout_.rack_of(best);
      ++quota_[best];
      if (++rack_quota_[rack] > shares_[rack].least * count) --spare;
    }
  }

  /// Picks the `wanted` numbers in [first, last) with the greatest `owed`, varying how ties fall.
  std::vector<int> most_owed(int first, int last, int wanted, const auto& owed) {
    std::vector<int> order(last - first);
    std::iota(order.begin(), order.end(), first);
    ++seed_;
    std::ranges::partial_sort(order, order.begin() + wanted, {}, [&](int each) {
      return std::tuple(-owed(each), scramble(seed_, each), each);
    });
    order.resize(wanted);
    return order;
  }

  /// Makes one of the `left` remaining lists. Taking the largest quotas keeps the rest feasible.
  std::vector<int> deal(int left) {
    std::vector<int> takes(shares_.size());
    std::ranges::transform(rack_quota_, takes.begin(), [&](int quota) { return quota / left; });
    const int extra = factor_ - std::reduce(takes.begin(), takes.end());
    const auto remainder = [&](int rack) { return rack_quota_[rack] % left; };
    for (const int rack : most_owed(0, layout_.rack_count(), extra, remainder)) ++takes[rack];

    std::vector<int> list;
    for (int rack = 0; rack < layout_.rack_count(); ++rack) {
      rack_quota_[rack] -= takes[rack];
      for (const int broker : most_owed(layout_.first_of(rack), layout_.first_of(rack + 1),
                                        takes[rack], [&](int each) { return quota_[each]; })) {
        REGENT_CHECK(quota_[broker] > 0);
        --quota_[broker];
        list.push_back(broker);
      }
    }
    return list;
  }

  /// Finds a chain of reorderings from a broker that leads too many to one that leads too few.
  bool pass_on_a_leadership() {
    std::vector<std::vector<std::vector<int>*>> led(leads_.size());
    for (std::vector<int>& list : lists_) led[list[0]].push_back(&list);
    std::vector<int> givers(leads_.size());
    std::iota(givers.begin(), givers.end(), 0);
    std::ranges::sort(givers, std::greater(),
                      [&](int each) { return std::pair(leads_[each], -each); });

    // What a busier broker could reach is no use to a less busy one, so `seen` is shared.
    std::vector<bool> seen(leads_.size());
    std::vector<std::vector<int>*> reached_by(leads_.size());
    for (const int giver : givers) {
      if (seen[giver]) continue;
      seen[giver] = true;
      std::vector<int> queue{giver};
      for (std::size_t at = 0; at < queue.size(); ++at) {
        int taker = queue[at];
        if (leads_[taker].plus(1) < leads_[giver]) {
          leads_[taker] = leads_[taker].plus(1);
          leads_[giver] = leads_[giver].plus(-1);
          while (taker != giver) {
            std::vector<int>& list = *reached_by[taker];
            const int former = list[0];
            std::iter_swap(list.begin(), std::ranges::find(list, taker));
            taker = former;
          }
          return true;
        }
        for (std::vector<int>* list : led[taker]) {
          for (const int follower : *list) {
            if (seen[follower]) continue;
            seen[follower] = true;
            reached_by[follower] = list;
            queue.push_back(follower);
          }
        }
      }
    }
    return false;
  }

  /// The second replica takes over when the leader fails, so vary it among each leader's lists.
  void choose_successor(std::vector<int>& list) {
    if (list.size() < 2) return;
    std::vector<int>& after = successions_[list[0]];
    std::iter_swap(list.begin() + 1,
                   std::ranges::min_element(list.begin() + 1, list.end(), {},
                                            [&](int each) { return after[each]; }));
    ++after[list[1]];
  }

  RackLayout layout_;
  std::vector<RackShare> shares_;
  int factor_;
  std::uint64_t seed_;
  std::vector<PlacedCount> replicas_;
  std::vector<PlacedCount> leads_;
  std::vector<int> quota_;
  std::vector<int> rack_quota_;
  std::vector<std::vector<int>> successions_;  ///< How often [a] is first and [b] second.
  std::vector<std::vector<int>> lists_;
};

}  // namespace

PlacementCounts::PlacementCounts(const Metadata& metadata) {
  metadata.for_each_partition(
      [this](const Topic&, PartitionIndex, const PartitionState& state) { count(state, 1); });
}

void PlacementCounts::count(const PartitionState& state, int times) {
  const BrokerList& list = eventual_replicas(state);
  partitions += times;
  for (const BrokerId id : list) replicas[id] += times;
  if (!list.empty()) preferred_leaders[list[0]] += times;
  if (list.size() > 1) successions[{list[0], list[1]}] += times;
}

std::vector<BrokerList> place_partitions(const Metadata& metadata, std::string_view topic,
                                         const BrokerList& brokers, std::int32_t count,
                                         std::int32_t factor) {
  return place_partitions(metadata, PlacementCounts(metadata), topic, brokers, count, factor);
}

std::vector<BrokerList> place_partitions(const Metadata& metadata, const PlacementCounts& counts,
                                         std::string_view topic, const BrokerList& brokers,
                                         std::int32_t count, std::int32_t factor) {
  REGENT_CHECK(factor >= 1 && factor <= std::ssize(brokers));
  return Placer(metadata, counts, metadata.topic(topic), brokers, factor).place(count);
}

}  // namespace regent
