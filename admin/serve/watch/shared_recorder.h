#pragma once

#include <list>

#include "admin/serve/record/history_store.h"
#include "admin/serve/record/recorder.h"
#include "cluster/model/admin_requests.h"
#include "cluster/model/counters.h"

namespace regent {

/// The recorder and its store under one lock, so that events and the memory that they came from are
/// saved together. Any thread may call it, and no call waits for the disk or the network.
class SharedRecorder {
 public:
  SharedRecorder(std::unique_ptr<HistoryStore> store, Recorder recorder)
      : store_(std::move(store)), recorder_(std::move(recorder)) {}

  HistoryStore& store() { return *store_; }

  /// Calls `question` with the recorder, which it must not keep.
  auto ask(const auto& question) const {
    const std::lock_guard lock(mutex_);
    return question(recorder_);
  }
  Remembered remembered() const;
  void enrich(Snapshot& snapshot) const;
  DecisionCounters decisions() const;
  std::vector<HistoryEvent> history(const HistoryFilter& filter, std::size_t most) const;

  /// `has_changed` says that the metadata differs from the last, if only in what makes no event.
  /// Returns whether there was a gap before it.
  bool see_metadata(const MetadataReading& reading, bool has_changed);
  void see_outage();
  void see_details(const Snapshot& snapshot);
  void see_watermarks(const std::vector<WatermarkReading>& readings);
  void set_onsets(const std::vector<FindingOnset>& onsets);
  void record(HistoryEvent event);
  /// Saves what may still be waiting for its turn.
  void save_now();

  /// While `elect` runs, the elections that match the request are put down to the user.
  void attribute(const ElectLeaders& request, const Principal& user, const Task& elect);

 private:
  void add(HistoryEvents events);

  std::unique_ptr<HistoryStore> store_;
  mutable std::mutex mutex_;
  Recorder recorder_;
  DecisionCounters decisions_;
  std::list<std::pair<const ElectLeaders*, const Principal*>> elections_;
  Instant saved_at_;
  bool has_unsaved_watermarks_ = false;
};

}  // namespace regent
