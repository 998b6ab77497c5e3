#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster/base/ids.h"
#include "cluster/base/result.h"
#include "cluster/model/status.h"
#include "cluster/model/store_write.h"

namespace regent {

class QuorumControl;

struct SeatHolder {
  BrokerId broker{};
  Endpoint endpoint;
  bool operator==(const SeatHolder&) const = default;
  REGENT_FIELDS(broker, endpoint)
};

/// The controller role: who holds it, and in which epoch. Epoch 0 means that nobody ever has.
struct Seat {
  ControllerEpoch epoch{};
  std::optional<SeatHolder> holder;  ///< None after a resignation or an expired session.
  /// Challenges are numbered within the epoch; one is open while answered < challenged.
  std::int64_t challenged = 0;
  std::int64_t answered = 0;
  bool operator==(const Seat&) const = default;
  REGENT_FIELDS(epoch, holder, challenged, answered)
};

/// Where the cluster's metadata lives and the controller is chosen.
///
/// Calls are made on the event loop and return at once. Every callback runs on the loop, never
/// inside the call and never after the store is destroyed. Operations take effect in the order
/// they were called, and each ends within about operation_deadline in one of:
///   success;
///   fenced             the epoch is not the current one; nothing happened;
///   store_unavailable  nothing happened;
///   outcome_unknown    it happened, will happen or won't, but never after a later claim.
class MetadataStore {
 public:
  struct Handlers {
    /// Runs once at the start, then whenever the seat changes. The epoch never falls.
    Callback<Seat> on_seat;
    /// A broker's session with the store has ended. Only for stores that have sessions.
    Callback<BrokerId> on_session_expired;
    /// The store must not be used: it is Kafka's, damaged, or in a newer format.
    Callback<Error> on_unusable;
    /// This broker has become the quorum's leader. Only for the quorum store.
    Task on_elected;
  };

  static constexpr Duration operation_deadline = 3s;

  virtual ~MetadataStore() = default;

  /// Connects, and keeps reconnecting for as long as the store lives.
  virtual void start(Handlers handlers) = 0;
  virtual StoreHealth health() const = 0;
  /// Lists an admitted broker as present for as long as this store object has a session.
  virtual void announce(const SeatHolder& broker) = 0;
  /// Null unless this is the quorum store, whose leader alone should claim the seat.
  virtual QuorumControl* quorum() { return nullptr; }

  /// Takes the seat, held or not, if its epoch is still `seen`. Yields the next epoch.
  virtual void claim(ControllerEpoch seen, const SeatHolder& claimant,
                     Callback<Result<ControllerEpoch>> done) = 0;
  /// Empties the seat. Commits under `epoch` are fenced from then on.
  virtual void resign(ControllerEpoch epoch, Callback<Status> done) = 0;
  /// Asks the holder of `epoch` for a sign of life. Yields the challenge's number.
  virtual void challenge(ControllerEpoch epoch, Callback<Result<std::int64_t>> done) = 0;
  /// Answers every challenge up to `number`.
  virtual void answer(ControllerEpoch epoch, std::int64_t number, Callback<Status> done) = 0;

  /// Every committed key. After a claim it holds all that earlier epochs committed.
  virtual void load(Callback<Result<StoreContents>> done) = 0;
  /// Makes all the writes durable, in order, or none of them.
  virtual void commit(ControllerEpoch epoch, std::vector<StoreWrite> writes,
                      Callback<Status> done) = 0;
};

}  // namespace regent
