#include "admin/serve/record/history_store.h"

#include <fcntl.h>

#include "cluster/base/logging.h"
#include "cluster/base/text.h"
#include "cluster/sys/descriptor.h"
#include "cluster/sys/user_files.h"
#include "cluster/wire/packed.h"

namespace regent {
namespace {

constexpr Duration save_retry_pause = 2s;
/// With the limit on their number, this bounds the history's size.
constexpr std::size_t longest_event_text = 600;

/// The file `memory`. It is saved before its events are appended, and so holds them too.
struct SavedMemory {
  Bytes memory;
  std::int64_t last_sequence = 0;
  std::vector<NumberedEvent> events;
  REGENT_FIELDS(memory, last_sequence, events)
};

void shorten_event_text(std::string& text) {
  if (text.size() > longest_event_text) text = text.substr(0, longest_event_text - 3) + "...";
}

HistoryEvent dropped_history(std::optional<WallTime> from, WallTime until) {
  return {.time = until, .kind = EventKind::gap, .reason = Reason::history_dropped, .after = from};
}

/// Not synced: after a power cut an earlier time only makes the gap look longer.
Status overwrite_time(const std::filesystem::path& path, WallTime time) {
  const std::string text = to_string(time) + "\n";
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  if (file && ::write(file.number(), text.data(), text.size()) == std::ssize(text)) return {};
  return fail(ErrorCode::io_error, "cannot write {}: {}", printable(path.string()),
              std::generic_category().message(errno));
}

}  // namespace

Result<std::unique_ptr<HistoryStore>> HistoryStore::open(const std::filesystem::path& folder,
                                                         Contents& found, std::size_t most_events) {
  std::unique_ptr<HistoryStore> store(new HistoryStore(folder, most_events));
  REGENT_TRY(store->load(found));
  store->saver_ = std::thread(&HistoryStore::keep_saving, store.get());
  return store;
}

Status HistoryStore::load(Contents& found) {
  REGENT_TRY(files_.load([this](const NumberedEvent& numbered) { keep(numbered); }));
  REGENT_ASSIGN(trend, read_checked_file(folder_ / "trend"));
  found.trend = wire::unpacked<std::vector<TrendSample>>(trend).value_or(found.trend);
  REGENT_ASSIGN(bytes, read_checked_file(folder_ / "memory"));
  SavedMemory saved = wire::unpacked<SavedMemory>(bytes).value_or(SavedMemory());
  found.memory = wire::unpacked<ClusterMemory>(saved.memory).value_or(ClusterMemory());
  for (const NumberedEvent& numbered : saved.events) {
    if (numbered.sequence <= last_sequence_) continue;
    keep(numbered);
    ++changes_;
  }
  last_sequence_ = std::max(last_sequence_, saved.last_sequence);
  const Result<std::string> until = read_saved_text(folder_ / "watched-until");
  if (until && found.memory.seen_at) {
    found.memory.seen_at = std::max(found.memory.seen_at, parse_wall_time(trim(*until)));
  }
  return {};
}

HistoryStore::~HistoryStore() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
  }
  changed_.notify_all();
  if (saver_.joinable()) saver_.join();
}

void HistoryStore::keep(const NumberedEvent& numbered) {
  if (numbered.event.possible_loss) last_possible_loss_ = numbered.event.time;
  last_sequence_ = numbered.sequence;
  events_.push_back({numbered.sequence, numbered.event.time, wire::packed(numbered.event)});
  events_.back().packed.shrink_to_fit();
  if (events_.size() > most_events_) events_.pop_front();
}

void HistoryStore::note_change() {
  ++changes_;
  changed_.notify_all();
}

void HistoryStore::add(std::vector<HistoryEvent> events, const ClusterMemory* memory) {
  auto packed = memory != nullptr ? std::make_shared<const Bytes>(wire::packed(*memory)) : nullptr;
  const std::lock_guard lock(mutex_);
  for (HistoryEvent& event : events) {
    shorten_event_text(event.detail);
    shorten_event_text(event.requested_by);
    if (event.topic) shorten_event_text(*event.topic);
    keep({last_sequence_ + 1, std::move(event)});
  }
  if (packed) unsaved_.memory = std::move(packed);
  note_change();
}

void HistoryStore::note_watched_until(WallTime time) {
  const std::lock_guard lock(mutex_);
  unsaved_.watched_until = time;
  note_change();
}

void HistoryStore::save_trend(const std::vector<TrendSample>& samples) {
  const std::lock_guard lock(mutex_);
  unsaved_.trend = std::make_shared<const Bytes>(wire::packed(samples));
  note_change();
}

void HistoryStore::wait_until_saved(Duration longest) {
  std::unique_lock lock(mutex_);
  const std::int64_t wanted = changes_;
  changed_.wait_for(lock, longest, [&] { return saved_changes_ >= wanted || !problem_.empty(); });
}

Status HistoryStore::save(const Unsaved& unsaved, std::vector<NumberedEvent> events,
                          std::int64_t sequence) {
  const SavedMemory saved{unsaved.memory ? *unsaved.memory : Bytes(), sequence, std::move(events)};
  if (unsaved.memory) REGENT_TRY(save_checked_file(folder_ / "memory", wire::packed(saved)));
  REGENT_TRY(files_.append(saved.events));
  if (unsaved.watched_until) {
    REGENT_TRY(overwrite_time(folder_ / "watched-until", *unsaved.watched_until));
  }
  return unsaved.trend ? save_checked_file(folder_ / "trend", *unsaved.trend) : Status();
}

void HistoryStore::keep_saving() {
  std::unique_lock lock(mutex_);
  for (bool is_last = false; !is_last;) {
    if (!problem_.empty()) changed_.wait_for(lock, save_retry_pause, [&] { return is_closing_; });
    changed_.wait(lock, [&] { return is_closing_ || saved_changes_ < changes_; });
    is_last = is_closing_;
    const Unsaved unsaved = unsaved_;
    const std::int64_t changes = changes_;
    const std::int64_t sequence = last_sequence_;
    std::vector<NumberedEvent> events;
    for (auto at =
             std::ranges::upper_bound(events_, files_.last_sequence(), {}, &KeptEvent::sequence);
         at != events_.end(); ++at) {
      events.push_back({at->sequence, *wire::unpacked<HistoryEvent>(at->packed)});
    }
    lock.unlock();
    const Status saved = save(unsaved, std::move(events), sequence);
    lock.lock();
    if (saved) {
      saved_changes_ = changes;
      if (unsaved_.memory == unsaved.memory) unsaved_.memory.reset();
      if (unsaved_.trend == unsaved.trend) unsaved_.trend.reset();
      if (!problem_.empty()) log_info("The history is being saved again");
    } else if (problem_.empty()) {
      log_error("The history is kept in memory only: {}", saved.error().message);
    }
    problem_ = saved ? "" : saved.error().message;
    changed_.notify_all();
  }
}

std::vector<HistoryEvent> HistoryStore::events(const HistoryFilter& filter,
                                               std::size_t most) const {
  std::vector<HistoryEvent> found;
  const auto offer = [&](const HistoryEvent& event) {
    if (found.size() < most && filter.matches(event)) found.push_back(event);
  };
  const std::lock_guard lock(mutex_);
  for (auto at = events_.rbegin(); at != events_.rend() && found.size() < most; ++at) {
    if (filter.since <= at->time) offer(*wire::unpacked<HistoryEvent>(at->packed));
    // A hole in the numbers is where events were too old to keep, damaged or never saved.
    const auto earlier = std::next(at);
    if (earlier == events_.rend()) {
      if (at->sequence > 1) offer(dropped_history(std::nullopt, at->time));
    } else if (earlier->sequence + 1 != at->sequence) {
      offer(dropped_history(earlier->time, at->time));
    }
  }
  std::ranges::reverse(found);
  return found;
}

std::optional<WallTime> HistoryStore::last_possible_loss() const {
  const std::lock_guard lock(mutex_);
  return last_possible_loss_;
}

std::string HistoryStore::problem() const {
  const std::lock_guard lock(mutex_);
  return problem_;
}

}  // namespace regent
