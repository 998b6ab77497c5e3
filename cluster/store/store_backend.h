#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/loop/event_loop.h"
#include "cluster/store/metadata_store.h"
#include "cluster/sys/descriptor.h"

namespace regent {

/// Gives the next seat from the current one. It may be asked again after a lost race.
using SeatRule = std::function<Result<Seat>(const Seat&)>;

/// A store written as plain blocking calls, all made by one thread that on_own_thread() provides.
/// Errors are MetadataStore's; wrong_cluster, corrupt or newer_format make the store unusable.
class StoreBackend {
 public:
  virtual ~StoreBackend() = default;

  /// Becomes readable when refresh() may find a change. The caller drains it.
  virtual const Descriptor& change_event() const = 0;
  /// Connects if need be, brings seat() up to date, and says whether a write could succeed now.
  virtual Status refresh(Instant deadline) = 0;
  /// The seat as last read; none before the first contact with the store.
  virtual std::optional<Seat> seat() const = 0;

  /// Applies `rule` atomically, and yields what it gave.
  virtual Result<Seat> change_seat(const SeatRule& rule, Instant deadline) = 0;
  /// The writes have passed check_writes().
  virtual Status commit(ControllerEpoch epoch, const std::vector<StoreWrite>& writes,
                        Instant deadline) = 0;
  /// A long load calls `progress` between its steps, which may call refresh() and change_seat().
  virtual Result<StoreContents> load(const Task& progress, Instant deadline) = 0;

  /// Takes effect in the next refresh().
  virtual void announce(const SeatHolder& /*broker*/) {}
  /// The brokers whose sessions refresh() has seen end since the last call.
  virtual BrokerList take_expired() { return {}; }
  /// From any thread: makes this and every later call give up waiting.
  virtual void interrupt() {}
};

/// Makes a MetadataStore that never blocks `loop` and keeps its deadlines even if `backend` hangs.
std::unique_ptr<MetadataStore> on_own_thread(std::unique_ptr<StoreBackend> backend,
                                             std::string kind, std::string location,
                                             EventLoop& loop);

}  // namespace regent
