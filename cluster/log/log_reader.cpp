#include "cluster/log/log_reader.h"

#include <algorithm>

#include "cluster/log/disk/files.h"

namespace regent {
namespace {

/// Enough for a partition's followers and a few consumers; the others use the index.
constexpr std::size_t max_bookmarks = 8;
/// One lookup touches a segment and both of its indexes.
constexpr std::size_t max_warmed_stretches = 4;
/// Extra bytes to read ahead, so that an index lookup or a walk of small batches retries rarely.
constexpr std::int64_t warmed_margin_bytes = 512 * kibibyte;
/// For this long a prefetched range is read even if that blocks, so that readers always advance.
constexpr Duration warmed_for = 10s;

Error try_again_later() { return {ErrorCode::timed_out}; }

}  // namespace

Status LogReader::read_cached(const std::string& path, std::int64_t position,
                              std::span<char> into) {
  REGENT_ASSIGN(file, log_.context.files.get(path));
  if (file->read_cached_at(position, into)) return {};
  const std::int64_t end = position + std::ssize(into);
  const Instant now = log_.context.loop.now();
  if (std::ranges::any_of(warmed_, [&](const CachedRange& stretch) {
        return stretch.path == path && stretch.from <= position && end <= stretch.to &&
               now <= stretch.until;
      })) {
    const Status read = read_exactly(*file, position, into);
    return read ? read : Error{ErrorCode::corrupt, read.error().message};
  }
  const bool is_index = !path.ends_with(log_names::segment);
  warm({path, is_index ? 0 : position, end + warmed_margin_bytes});
  return try_again_later();
}

void LogReader::warm(const CachedRange& stretch) {
  if (std::exchange(warming_, true)) return;
  log_.context.loop.offload(
      [&disk = log_.context.disk, stretch] {
        // Ignore errors: the loop's own read will report them.
        const auto file = disk.open(stretch.path, IfMissing::fail);
        const auto size = file ? (*file)->size() : file.error();
        if (!size) return;
        Bytes piece(std::min(*size, warmed_margin_bytes), '\0');
        for (std::int64_t at = stretch.from; at < std::min(*size, stretch.to);
             at += warmed_margin_bytes) {
          if (!(*file)->read_at(at, piece)) return;
        }
      },
      log_.lifetime.guard([this, stretch] {
        warming_ = false;
        if (warmed_.size() == max_warmed_stretches) warmed_.erase(warmed_.begin());
        warmed_.emplace_back(stretch).until = log_.context.loop.now() + warmed_for;
        if (const Task handler = log_.handlers.on_readable) handler();
      }));
}

Result<SegmentCursor> LogReader::open(const Segment& segment, Offset from) {
  if (from < segment.verified_from.offset) {
    REGENT_TRY(verifier_.verify(segment));
    return try_again_later();
  }
  return SegmentCursor(
      segment, log_.epochs,
      [this, base = segment.base](std::string_view kind, std::int64_t at, std::span<char> into) {
        return read_cached(offset_path(log_.folder, base, kind), at, into);
      });
}

Result<Readiness> LogReader::explain(Segment& segment, const Error& error) {
  if (error.code == ErrorCode::timed_out) return Readiness::pending;
  if (error.code == ErrorCode::io_error) return error;
  if (segment.damaged) {
    return fail(ErrorCode::corrupt, "{} is damaged: {}", log_.segment_path(segment.base),
                error.message);
  }
  // Verification tells a bad index, which it rebuilds, from a bad segment.
  segment.trust_nothing();
  bookmarks_.clear();
  REGENT_TRY(verifier_.verify(segment));
  return Readiness::pending;
}

std::optional<SegmentMark> LogReader::bookmark_at(Offset offset) const {
  const auto found = std::ranges::find(bookmarks_, offset, &SegmentMark::offset);
  return found == bookmarks_.end() ? std::nullopt : std::optional(*found);
}

Result<SegmentMark> LogReader::read_segment(const Segment& segment, Offset from, Offset limit,
                                            std::size_t max_bytes, bool at_least_one, Bytes& out) {
  REGENT_ASSIGN(cursor, open(segment, from));
  const auto known = from == segment.base ? segment.start() : bookmark_at(from);
  REGENT_ASSIGN(start, known ? Result(*known) : cursor.locate(from));
  if (const auto stop = limit < segment.end.offset ? bookmark_at(limit) : std::nullopt) {
    max_bytes = std::min<std::size_t>(max_bytes, stop->position - start.position);
  }
  REGENT_ASSIGN(end, cursor.copy(start, limit, max_bytes, at_least_one, out));
  if (end.position > start.position && !bookmark_at(end.offset)) {
    if (bookmarks_.size() == max_bookmarks) bookmarks_.erase(bookmarks_.begin());
    bookmarks_.push_back(end);
  }
  return end;
}

Result<Readiness> LogReader::read(Offset from, Offset limit, std::size_t max_bytes,
                                  bool at_least_one, Bytes& out) {
  if (from < log_.start || from > log_.end_offset()) {
    return fail(ErrorCode::offset_out_of_range, "offset {} is outside {}, which spans {} to {}",
                from, log_.name, log_.start, log_.end_offset());
  }
  if (std::exchange(bookmarks_generation_, log_.generation) != log_.generation) bookmarks_.clear();
  limit = std::min(limit, log_.end_offset());
  const std::size_t start = out.size();
  while (from < limit) {
    const std::size_t taken = out.size() - start;
    const bool must_take = at_least_one && taken == 0;
    if (!must_take && taken + batch_header_bytes > max_bytes) break;
    Segment& segment = log_.segments[log_.segment_holding(from)];
    const auto end = read_segment(segment, from, limit, max_bytes - taken, must_take, out);
    if (!end && taken == 0) return explain(segment, end.error());
    if (!end || end->offset < segment.end.offset) break;
    from = end->offset;
  }
  return Readiness::ready;
}

Result<Readiness> LogReader::find_time(std::int64_t timestamp, Offset limit,
                                       std::optional<TimedOffset>& found) {
  found.reset();
  timestamp = std::max<std::int64_t>(timestamp, 0);
  for (Segment& segment : log_.segments) {
    if (segment.base >= limit) break;
    if (segment.end.offset <= log_.start || segment.max_timestamp < timestamp) continue;
    auto cursor = open(segment, segment.base);
    const auto record = cursor ? cursor->find_time(timestamp, log_.start) : cursor.error();
    if (!record) return explain(segment, record.error());
    if (!*record) continue;
    if ((*record)->offset < limit) found = *record;
    break;
  }
  return Readiness::ready;
}

Result<Readiness> LogReader::find_latest_time(Offset limit, std::optional<TimedOffset>& found) {
  found.reset();
  std::int64_t latest = no_timestamp;
  for (Segment& segment : log_.segments) {
    const Offset from = std::max(segment.base, log_.start);
    if (from >= std::min(limit, segment.end.offset) || segment.max_timestamp <= latest) continue;
    if (from == segment.base && segment.max_timestamp_offset < limit) {
      latest = segment.max_timestamp;
      continue;
    }
    auto cursor = open(segment, segment.base);
    const auto below = cursor ? cursor->latest_time_between(from, limit) : cursor.error();
    if (!below) return explain(segment, below.error());
    latest = std::max(latest, *below);
  }
  if (latest < 0) return Readiness::ready;
  return find_time(latest, limit, found);
}

}  // namespace regent
