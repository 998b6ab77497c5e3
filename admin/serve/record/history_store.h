#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "admin/monitor/trend.h"
#include "admin/serve/record/memory.h"
#include "admin/serve/record/state_files.h"

namespace regent {

/// Enough for the restart of a broker with 10,000 partitions, and what led to it.
inline constexpr std::size_t served_history_limit = 50'000;

/// Holds serve's history in memory, and saves it with the recorder's memory on a thread of its own,
/// so that a full, failing or hanging disk holds up nobody. After kill -9, each change is either in
/// both or in neither, and is then found again. Any thread may call it.
class HistoryStore {
 public:
  struct Contents {
    ClusterMemory memory;
    std::vector<TrendSample> trend;
  };

  /// Fails if a file cannot be read or is in a newer format. Damage costs only what it touches.
  static Result<std::unique_ptr<HistoryStore>> open(const std::filesystem::path& folder,
                                                    Contents& found,
                                                    std::size_t most_events = served_history_limit);
  HistoryStore(const HistoryStore&) = delete;
  HistoryStore& operator=(const HistoryStore&) = delete;
  /// Makes one last attempt to save.
  ~HistoryStore();

  /// Pass `memory` whenever the events came from changing it.
  void add(std::vector<HistoryEvent> events, const ClusterMemory* memory = nullptr);
  /// Says that the memory last added was still true at this time.
  void note_watched_until(WallTime time);
  void save_trend(const std::vector<TrendSample>& samples);
  /// Waits until everything so far is on disk, a write has failed, or the time is up.
  void wait_until_saved(Duration longest);

  /// The latest `most` that match, oldest first.
  std::vector<HistoryEvent> events(const HistoryFilter& filter, std::size_t most) const;
  std::optional<WallTime> last_possible_loss() const;
  /// Why the latest write failed. Empty if it did not.
  std::string problem() const;

 private:
  /// Packed, an event takes a third of the memory.
  struct KeptEvent {
    std::int64_t sequence = 0;
    WallTime time;
    Bytes packed;
  };
  /// What has changed since the last successful write.
  struct Unsaved {
    std::shared_ptr<const Bytes> memory;
    std::shared_ptr<const Bytes> trend;
    std::optional<WallTime> watched_until;
  };

  HistoryStore(const std::filesystem::path& folder, std::size_t most_events)
      : folder_(folder), most_events_(most_events), files_(folder, most_events) {}
  Status load(Contents& found);
  void keep(const NumberedEvent& numbered);
  void note_change();
  void keep_saving();
  Status save(const Unsaved& unsaved, std::vector<NumberedEvent> events, std::int64_t sequence);

  const std::filesystem::path folder_;
  const std::size_t most_events_;
  EventFiles files_;  ///< Only the saving thread uses it.

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<KeptEvent> events_;
  std::int64_t last_sequence_ = 0;
  std::optional<WallTime> last_possible_loss_;
  Unsaved unsaved_;
  std::int64_t changes_ = 0;
  std::int64_t saved_changes_ = 0;
  std::string problem_;
  bool is_closing_ = false;
  std::thread saver_;
};

}  // namespace regent
