#include "cluster/sys/user_files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "cluster/base/text.h"
#include "cluster/base/text_decoding.h"
#include "cluster/sys/descriptor.h"

namespace regent {

namespace {

Error unreadable() {
  return fail(ErrorCode::invalid_input, "cannot be read: {}",
              std::generic_category().message(errno));
}

Result<Bytes> read_bounded(int descriptor) {
  const Error too_large = fail(ErrorCode::invalid_input, "is larger than the limit of {} MiB",
                               max_saved_text_bytes / mebibyte);
  struct stat status{};
  if (::fstat(descriptor, &status) == 0) {
    if (S_ISDIR(status.st_mode))
      return fail(ErrorCode::invalid_input, "is a directory, not a file");
    if (static_cast<std::size_t>(status.st_size) > max_saved_text_bytes) return too_large;
  }
  Bytes bytes;
  std::array<char, 64 * kibibyte> block;
  while (true) {
    const ssize_t count = ::read(descriptor, block.data(), block.size());
    if (count == 0) return bytes;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return unreadable();
    if (bytes.size() + static_cast<std::size_t>(count) > max_saved_text_bytes) return too_large;
    bytes.append(block.data(), static_cast<std::size_t>(count));
  }
}

Result<std::string> read_and_decode(const std::string& path) {
  const Descriptor file(path == "-" ? ::dup(STDIN_FILENO)
                                    : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return unreadable();
  REGENT_ASSIGN(bytes, read_bounded(file.number()));
  return decode_saved_text(bytes);
}

}  // namespace

std::string saved_file_name(const std::string& path) {
  return path == "-" ? "<stdin>" : printable(path);
}

Result<std::string> read_saved_text(const std::string& path) {
  Result<std::string> text = read_and_decode(path);
  if (text) return text;
  return fail(ErrorCode::invalid_input, "{} {}", saved_file_name(path), text.error().message);
}

namespace {

/// Gives 0, or the errno of what failed.
int write_out(const std::string& path, const char* mode, std::string_view contents, bool sync) {
  std::FILE* file = std::fopen(path.c_str(), mode);
  if (file == nullptr) return errno;
  const bool written = std::fwrite(contents.data(), 1, contents.size(), file) == contents.size() &&
                       std::fflush(file) == 0 && (!sync || ::fsync(::fileno(file)) == 0);
  const int error = written ? 0 : errno;
  return std::fclose(file) != 0 && error == 0 ? errno : error;
}

int replace_durably(const std::filesystem::path& path, std::string_view contents) {
  const std::string draft = fmt::format("{}.{}.tmp", path.string(), ::getpid());
  int error = write_out(draft, "wxe", contents, /*sync=*/true);
  if (error == 0 && std::rename(draft.c_str(), path.c_str()) != 0) error = errno;
  if (error != 0) {
    ::unlink(draft.c_str());
    return error;
  }
  const Descriptor folder(::open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return folder && ::fsync(folder.number()) == 0 ? 0 : errno;
}

}  // namespace

Status save_file(const std::string& path, std::string_view contents) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::is_other(fs::status(path, error))) {
    error.assign(write_out(path, "we", contents, /*sync=*/false), std::generic_category());
  } else {
    // Resolve the path first, so that a symbolic link is followed rather than replaced.
    fs::path target = fs::absolute(path, error);
    if (!error) target = fs::weakly_canonical(target, error);
    if (!error) error.assign(replace_durably(target, contents), std::generic_category());
  }
  if (!error) return {};
  return fail(ErrorCode::io_error, "cannot write {}: {}", printable(path), error.message());
}

std::optional<std::string> user_state_path(std::string_view kind, std::string_view cluster_id) {
  const char* state_home = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  std::string name(cluster_id);
  std::ranges::replace(name, '/', '_');
  if (state_home != nullptr && *state_home == '/') {
    return fmt::format("{}/regent/{}-{}.json", state_home, kind, name);
  }
  if (home != nullptr && *home == '/') {
    return fmt::format("{}/.local/state/regent/{}-{}.json", home, kind, name);
  }
  return std::nullopt;
}

}  // namespace regent
