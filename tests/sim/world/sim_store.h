#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "cluster/store/metadata_store.h"
#include "tests/sim/world/sim_loop.h"

namespace regent::sim {

/// A metadata store that takes every liberty that the MetadataStore contract allows.
class SimStore {
 public:
  /// What becomes of one write. With all but `answered` the writer hears outcome_unknown.
  enum class Fate { answered, lands_unheard, lands_late, lost };
  /// Chooses it; `writes` is empty for anything but a commit.
  using FateChooser = std::function<Fate(BrokerId writer, const std::vector<StoreWrite>& writes)>;

  explicit SimStore(Scheduler& scheduler) : scheduler_(scheduler) {}

  /// The store as one process sees it. Destroy it before the loop.
  std::unique_ptr<MetadataStore> attach(BrokerId broker, SimLoop& loop);

  const Seat& seat() const { return seat_; }
  const StoreContents& contents() const { return contents_; }

  void set_reachable(BrokerId broker, bool reachable);
  /// Ends the session of the broker's process as if it had timed out; it then opens another.
  void expire_session(BrokerId broker);

  /// With one, it acts like ZooKeeper; without, like the embedded store, which has no sessions.
  std::optional<Duration> session_timeout;
  Micros longest_latency = 2ms;
  FateChooser choose_fate;
  /// Told of each commit just after it takes effect.
  std::function<void(BrokerId writer, ControllerEpoch, const std::vector<StoreWrite>&)> on_commit;

 private:
  class Client;
  class Session;

  bool reaches(BrokerId broker) const { return !unreachable_.contains(broker); }
  Micros latency() { return scheduler_.random().between(100us, longest_latency); }
  Status check_epoch(ControllerEpoch epoch) const;
  void set_seat(const Seat& seat);
  void end_session(Session& session);

  Scheduler& scheduler_;
  Seat seat_;
  bool resigned_ = false;
  const Session* seat_session_ = nullptr;
  StoreContents contents_;
  std::set<BrokerId> unreachable_;
  std::vector<std::shared_ptr<Session>> sessions_;
};

}  // namespace regent::sim
