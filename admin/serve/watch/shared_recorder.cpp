#include "admin/serve/watch/shared_recorder.h"

#include "admin/records/leader_queries.h"
#include "admin/serve/record/requests.h"
#include "cluster/wire/packed.h"

namespace regent {
namespace {

/// Watermarks move all the time. One that is older only makes a price lower.
constexpr Duration watermark_save_pause = 10s;
/// Details mostly change nothing but the times at which they were last seen.
constexpr Duration quiet_save_pause = 5min;

}  // namespace

void SharedRecorder::add(HistoryEvents events) {
  for (const auto& [request, user] : elections_) attribute_election(*request, *user, events);
  for (const HistoryEvent& event : events) decisions_.add(event);
  store_->add(std::move(events), &recorder_.memory());
  saved_at_ = std::chrono::steady_clock::now();
  has_unsaved_watermarks_ = false;
}

Remembered SharedRecorder::remembered() const {
  const std::lock_guard lock(mutex_);
  return recorder_.memory().remembered;
}

void SharedRecorder::enrich(Snapshot& snapshot) const {
  const std::lock_guard lock(mutex_);
  recorder_.enrich(snapshot);
}

DecisionCounters SharedRecorder::decisions() const {
  const std::lock_guard lock(mutex_);
  return decisions_;
}

std::vector<HistoryEvent> SharedRecorder::history(const HistoryFilter& filter,
                                                  std::size_t most) const {
  const std::optional<HistoryEvent> gap =
      ask([](const Recorder& recorder) { return recorder.open_gap(wall_time_now()); });
  if (!gap || most == 0 || !filter.matches(*gap)) return store_->events(filter, most);
  std::vector<HistoryEvent> events = store_->events(filter, most - 1);
  events.push_back(*gap);
  return events;
}

bool SharedRecorder::see_metadata(const MetadataReading& reading, bool has_changed) {
  const std::lock_guard lock(mutex_);
  HistoryEvents events = recorder_.see_metadata(reading);
  const bool had_gap = !events.empty() && events.front().kind == EventKind::gap;
  const bool watermarks_are_due =
      has_unsaved_watermarks_ &&
      std::chrono::steady_clock::now() - saved_at_ > watermark_save_pause;
  if (has_changed || !events.empty() || watermarks_are_due) add(std::move(events));
  store_->note_watched_until(reading.asked);
  return had_gap;
}

void SharedRecorder::see_outage() {
  const std::lock_guard lock(mutex_);
  if (HistoryEvents events = recorder_.see_outage(wall_time_now()); !events.empty()) {
    add(std::move(events));
  }
}

void SharedRecorder::see_details(const Snapshot& snapshot) {
  const std::lock_guard lock(mutex_);
  const auto digest = [&] { return crc32c(wire::packed(recorder_.memory().topics)); };
  const std::uint32_t before = digest();
  HistoryEvents events = recorder_.see_details(snapshot, wall_time_now());
  if (!events.empty() || digest() != before ||
      std::chrono::steady_clock::now() - saved_at_ > quiet_save_pause) {
    add(std::move(events));
  }
}

void SharedRecorder::see_watermarks(const std::vector<WatermarkReading>& readings) {
  const std::lock_guard lock(mutex_);
  if (recorder_.see_watermarks(readings)) has_unsaved_watermarks_ = true;
}

void SharedRecorder::set_onsets(const std::vector<FindingOnset>& onsets) {
  const std::lock_guard lock(mutex_);
  if (onsets == recorder_.memory().remembered.findings) return;
  recorder_.set_onsets(onsets);
  add({});
}

void SharedRecorder::record(HistoryEvent event) {
  const std::lock_guard lock(mutex_);
  event.time = wall_time_now();
  store_->add({std::move(event)});
}

void SharedRecorder::save_now() {
  const std::lock_guard lock(mutex_);
  add({});
}

void SharedRecorder::attribute(const ElectLeaders& request, const Principal& user,
                               const Task& elect) {
  std::unique_lock lock(mutex_);
  const auto claim = elections_.emplace(elections_.end(), &request, &user);
  lock.unlock();
  elect();
  lock.lock();
  elections_.erase(claim);
}

}  // namespace regent
