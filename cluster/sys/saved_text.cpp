#include "cluster/sys/saved_text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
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

}  // namespace regent
