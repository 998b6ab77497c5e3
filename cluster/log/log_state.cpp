#include "cluster/log/log_state.h"

#include <algorithm>

#include "cluster/base/logging.h"
#include "cluster/log/disk/files.h"

namespace regent {

std::size_t LogState::segment_holding(Offset offset) const {
  const auto after = std::ranges::upper_bound(segments, offset, {}, &Segment::base);
  return after == segments.begin() ? 0 : after - segments.begin() - 1;
}

std::int64_t LogState::size_bytes() const {
  std::int64_t bytes = 0;
  for (const Segment& segment : segments) bytes += segment.end.position;
  return bytes;
}

std::string LogState::segment_path(Offset base) const {
  return offset_path(folder, base, log_names::segment);
}

void LogState::attach_folder(LogDirectory& home) {
  directory = &home;
  folder = path_in(home.path(), name);
  ++home.log_count;
  context.folders.emplace(name, this);
}

void LogState::leave_folder() {
  context.files.forget(folder + "/");
  auto entry = context.folders.lower_bound(name);
  while (entry->second != this) ++entry;
  context.folders.erase(entry);
  --directory->log_count;
  ++generation;
  copied.clear();
}

void LogState::note_rewritten(Offset base) {
  if (copied.empty()) return;
  const std::string first = segment_path(base);
  std::erase_if(copied, [&](const auto& file) {
    return !file.first.ends_with(log_names::segment) || file.first >= first;
  });
}

void LogState::note_damage(Offset offset, const Error& why) {
  Segment& segment = segments[segment_holding(offset)];
  segment.damaged = true;
  segment.trust_all();  // Every read checks what it returns, so the sound batches can be served.
  if (damaged_from && *damaged_from <= offset) return;
  damaged_from = offset;
  log_error("{} is damaged at offset {}: {}", segment_path(segment.base), offset, why.message);
  context.loop.post(lifetime.guard([this] {
    if (const Task handler = handlers.on_damaged; handler && damaged_from) handler();
  }));
}

Error LogState::note_failed_write(const Error& cause, std::int64_t bytes) {
  if (cause.code != ErrorCode::disk_full) return context.fail_disk(cause);
  directory->note_full(bytes);
  return cause;
}

}  // namespace regent
