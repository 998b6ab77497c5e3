#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "cluster/store/metadata_store.h"
#include "tests/sim/world/sim_loop.h"

namespace regent::sim {

/// A metadata store that follows the shipped rules (store_rules.h), and takes every liberty that
/// the MetadataStore contract allows.
class SimStore {
 public:
  /// What becomes of one write. With all but `answered` the writer hears outcome_unknown.
  enum class Fate { answered, lands_unheard, lands_late, lost };
  /// Chooses it; `writes` is empty for anything but a commit.
  using FateChooser = std::function<Fate(BrokerId writer, const std::vector<StoreWrite>& writes)>;

  /// A write that lands late does so within this.
  static constexpr Micros longest_straggle = 4s;

  explicit SimStore(Scheduler& scheduler) : scheduler_(scheduler) {}

  /// The store as one process sees it. Destroy it before the loop.
  std::unique_ptr<MetadataStore> attach(BrokerId broker, SimLoop& loop);

  const Seat& seat() const { return seat_; }
  const StoreContents& contents() const { return contents_; }

  /// Behind the brokers' backs, as when a folder is put back from a copy. Gives what it held.
  StoreContents swap_contents(StoreContents other) {
    return std::exchange(contents_, std::move(other));
  }

  void set_reachable(BrokerId broker, bool reachable);
  /// While deaf, a broker can use the store but hears no news from it.
  void set_deaf(BrokerId broker, bool deaf);
  /// Ends the session of the broker's process as if it had timed out; it then opens another.
  void expire_session(BrokerId broker);

  /// With one, it acts like ZooKeeper; without, like the embedded store, which has no sessions.
  std::optional<Duration> session_timeout;
  static constexpr Micros usual_latency = 2ms;
  Micros longest_latency = usual_latency;
  FateChooser choose_fate;
  /// Told of each commit just after it takes effect.
  std::function<void(BrokerId writer, ControllerEpoch, const std::vector<StoreWrite>&)> on_commit;

 private:
  class Client;
  class Session;

  bool reaches(BrokerId broker) const { return !unreachable_.contains(broker); }
  bool informs(BrokerId broker) const { return reaches(broker) && !deaf_.contains(broker); }
  Micros latency() { return scheduler_.random().between(100us, longest_latency); }
  Status set_seat(const Result<Seat>& seat);
  void set_member(std::set<BrokerId>& hindered, BrokerId broker, bool member);
  void end_session(Session& session);

  Scheduler& scheduler_;
  Seat seat_;
  const Session* seat_session_ = nullptr;
  StoreContents contents_;
  std::set<BrokerId> unreachable_;
  std::set<BrokerId> deaf_;
  std::vector<std::shared_ptr<Session>> sessions_;
};

}  // namespace regent::sim
