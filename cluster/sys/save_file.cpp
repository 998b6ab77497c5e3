#include "cluster/sys/save_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "cluster/base/text.h"
#include "cluster/sys/descriptor.h"

namespace regent {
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

}  // namespace regent
