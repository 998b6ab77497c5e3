#include "admin/serve/record/state_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "cluster/base/json_text.h"
#include "cluster/base/logging.h"
#include "cluster/base/text.h"
#include "cluster/sys/descriptor.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

constexpr std::string_view checked_file_magic = "RGNTSERV";
constexpr std::size_t checked_file_heading = 16;
constexpr std::size_t most_event_files = 6;

Error recorder_file_error(std::string_view action, const std::filesystem::path& path) {
  return fail(ErrorCode::io_error, "cannot {} {}: {}", action, printable(path.string()),
              std::generic_category().message(errno));
}

Status check_recorder_format(const std::filesystem::path& path, std::int32_t format) {
  if (format <= recorder_format) return {};
  return fail(ErrorCode::newer_format,
              "{} is in format version {}, and this Regent reads up to {}; run the newer release",
              printable(path.string()), format, recorder_format);
}

Result<Bytes> read_whole_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) return errno == ENOENT ? Result<Bytes>(Bytes()) : recorder_file_error("read", path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

}  // namespace

Status save_checked_file(const std::filesystem::path& path, ByteView contents) {
  Bytes bytes(checked_file_magic);
  append_big_endian(bytes, recorder_format);
  append_big_endian(bytes, crc32c(contents));
  return save_file(path, bytes.append(contents));
}

Result<Bytes> read_checked_file(const std::filesystem::path& path) {
  REGENT_ASSIGN(bytes, read_whole_file(path));
  if (bytes.empty()) return Bytes();
  if (bytes.size() >= checked_file_heading && bytes.starts_with(checked_file_magic)) {
    REGENT_TRY(check_recorder_format(path, load_big_endian<std::int32_t>(&bytes[8])));
    const ByteView contents = ByteView(bytes).substr(checked_file_heading);
    if (crc32c(contents) == load_big_endian<std::uint32_t>(&bytes[12])) return Bytes(contents);
  }
  const std::string aside = path.string() + ".damaged";
  log_warning("{} is damaged, so it starts anew; the old one is {}", path.string(), aside);
  std::error_code ignored;
  std::filesystem::rename(path, aside, ignored);
  return Bytes();
}

Status EventFiles::load(const Callback<NumberedEvent>& take) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, error)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("history-") && name.ends_with(".jsonl")) files_.push_back({entry.path()});
    // A run that was killed while it replaced a file leaves the draft behind.
    if (name.ends_with(".tmp")) ::unlink(entry.path().c_str());
  }
  if (error) {
    return fail(ErrorCode::io_error, "cannot read {}: {}", printable(folder_.string()),
                error.message());
  }
  std::ranges::sort(files_, {}, &File::path);
  for (File& file : files_) REGENT_TRY(load_file(file, take));
  return {};
}

Status EventFiles::load_file(File& file, const Callback<NumberedEvent>& take) {
  REGENT_ASSIGN(text, read_whole_file(file.path));
  // A line without its newline was torn, and the next write replaces it.
  file.sound_bytes = text.rfind('\n') + 1;
  std::int64_t damaged = 0;
  for (const std::string_view line : split(ByteView(text).substr(0, file.sound_bytes), '\n')) {
    if (line.empty()) continue;
    const Result<Json> json = parse_json(line);
    std::int32_t format = 0;
    if (json && json->is_object() && read_json_key(*json, "format", format) && format > 0) {
      REGENT_TRY(check_recorder_format(file.path, format));
      continue;
    }
    NumberedEvent numbered;
    if (!json || !read_json(*json, numbered) || numbered.sequence <= last_sequence_) {
      ++damaged;
      continue;
    }
    ++file.events;
    last_sequence_ = numbered.sequence;
    take(std::move(numbered));
  }
  if (damaged > 0) {
    log_warning("{} has {}, which history leaves out", file.path.string(),
                counted(damaged, "damaged line"));
  }
  return {};
}

Status EventFiles::write_to_last(std::string_view lines) {
  File& file = files_.back();
  const Descriptor out(::open(file.path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!out) return recorder_file_error("open", file.path);
  // Somebody may have deleted or emptied the file.
  const auto size = static_cast<std::size_t>(::lseek(out.number(), 0, SEEK_END));
  if (size < file.sound_bytes) file.sound_bytes = 0;
  const bool is_new = file.sound_bytes == 0;
  const std::string text =
      (is_new ? fmt::format("{{\"format\":{}}}\n", recorder_format) : "") + std::string(lines);
  if (::ftruncate(out.number(), static_cast<off_t>(file.sound_bytes)) != 0) {
    return recorder_file_error("write", file.path);
  }
  for (std::string_view rest = text; !rest.empty();) {
    const ssize_t count = ::write(out.number(), rest.data(), rest.size());
    if (count < 0) return recorder_file_error("write", file.path);
    rest.remove_prefix(static_cast<std::size_t>(count));
  }
  if (::fdatasync(out.number()) != 0) return recorder_file_error("sync", file.path);
  if (is_new) {
    const Descriptor folder(::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!folder || ::fsync(folder.number()) != 0) return recorder_file_error("sync", folder_);
  }
  file.sound_bytes += text.size();
  return {};
}

Status EventFiles::append(const std::vector<NumberedEvent>& events) {
  auto next = std::ranges::upper_bound(events, last_sequence_, {}, &NumberedEvent::sequence);
  while (next != events.end()) {
    if (files_.empty() || files_.back().events >= events_per_file_) {
      files_.push_back({folder_ / fmt::format("history-{:020}.jsonl", next->sequence)});
    }
    for (; files_.size() > most_event_files; files_.erase(files_.begin())) {
      ::unlink(files_.front().path.c_str());
    }
    const std::int64_t count = std::min<std::int64_t>(
        events.end() - next, static_cast<std::int64_t>(events_per_file_ - files_.back().events));
    std::string lines;
    for (const auto end = next + count; next != end; ++next) {
      append_json(lines, *next);
      lines += '\n';
    }
    REGENT_TRY(write_to_last(lines));
    files_.back().events += count;
    last_sequence_ = std::prev(next)->sequence;
  }
  return {};
}

}  // namespace regent
