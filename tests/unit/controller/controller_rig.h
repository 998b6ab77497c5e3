#pragma once

#include <doctest/doctest.h>

#include "cluster/controller/decisions.h"

namespace regent {

inline BrokerList ids(std::initializer_list<int> numbers) {
  BrokerList list;
  for (const int number : numbers) list.push_back(BrokerId{number});
  return list;
}

/// Drives the pure controller as the broker does, and keeps every step that it decides.
class ControllerRig {
 public:
  enum class Disk { intact, power_lost, wiped };

  /// Founds a cluster with brokers 1 to `brokers`.
  explicit ControllerRig(int brokers);

  void run(const std::function<void(Draft&)>& decision);
  template <class Request>
  Result<typename Request::Reply> ask(const Request& request) {
    std::optional<Result<typename Request::Reply>> reply;
    run([&](Draft& draft) { reply = decide(draft, request, {"tester"}); });
    return *reply;
  }

  /// Topic "t", with one partition per list.
  void create(const std::vector<BrokerList>& assignment, int min_isr = 1);
  void crash(std::initializer_list<int> brokers);
  void start(int broker, Disk disk = Disk::intact);
  /// As the leader, with each member's present incarnation.
  void propose(const BrokerList& isr, PartitionIndex index = 0);
  void report_log(int broker, int last_epoch, Offset end_offset);
  void report(int broker, const Report& report);
  void wait(Duration time);

  const Metadata& metadata() const { return state.metadata; }
  PartitionKey key(PartitionIndex index = 0) const { return {metadata().topic("t")->id, index}; }
  const PartitionState& partition(PartitionIndex index = 0) const {
    return *metadata().partition(key(index));
  }
  /// Such as "leader=2 isr=2 elr=1 known=3"; empty sets are left out.
  std::string show(PartitionIndex index = 0) const;
  HistoryEvent last_event(EventKind kind) const;

  ControllerState state;
  std::vector<Step> steps;

 private:
  BrokerSettings settings_;
  WallTime now_{1'000'000s};
  std::uint64_t last_id_ = 0;
};

}  // namespace regent
