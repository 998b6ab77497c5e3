#include "cluster/log/disk/files.h"

#include "cluster/base/text.h"

namespace regent {

std::string path_in(std::string_view directory, std::string_view name) {
  return fmt::format("{}{}{}", directory, directory.ends_with('/') ? "" : "/", name);
}

std::string offset_path(std::string_view folder, Offset offset, std::string_view extension) {
  return fmt::format("{}/{:020}{}", folder, offset, extension);
}

std::string swap_path(std::string_view folder, Offset base, Offset end) {
  return offset_path(folder, base, fmt::format("-{:020}{}", end, log_names::swap));
}

Status read_exactly(File& file, std::int64_t position, std::span<char> into) {
  REGENT_ASSIGN(count, file.read_at(position, into));
  if (count == into.size()) return {};
  return fail(ErrorCode::corrupt, "the file ends before byte {}", position + into.size());
}

Result<Bytes> read_rest(File& file, std::int64_t position) {
  REGENT_ASSIGN(size, file.size());
  Bytes bytes(size > position ? size - position : 0, '\0');
  REGENT_TRY(read_exactly(file, position, bytes));
  return bytes;
}

Result<Bytes> read_whole_file(Disk& disk, const std::string& path) {
  REGENT_ASSIGN(file, disk.open(path, IfMissing::fail));
  return read_rest(*file);
}

Status write_whole_file(Disk& disk, const std::string& path, ByteView bytes) {
  REGENT_ASSIGN(file, disk.open(path, IfMissing::create));
  REGENT_ASSIGN(old_size, file->size());
  if (!bytes.empty()) REGENT_TRY(file->write_at(0, bytes));
  return old_size > std::ssize(bytes) ? file->truncate(std::ssize(bytes)) : Status();
}

Status sync_file(Disk& disk, const std::string& path) {
  REGENT_ASSIGN(file, disk.open(path, IfMissing::fail));
  return file->sync();
}

Status ensure_directory(Disk& disk, const std::string& path) {
  const std::size_t slash = path.find_last_of('/', path.find_last_not_of('/'));
  const std::string parent =
      slash == std::string::npos ? "." : path.substr(0, slash + (slash == 0));
  Status made = disk.make_directory(path);
  if (failed_with(made, ErrorCode::not_found) && parent != path) {
    REGENT_TRY(ensure_directory(disk, parent));
    made = disk.make_directory(path);
  }
  if (made) return disk.sync_directory(parent);
  return failed_with(made, ErrorCode::already_exists) ? Status() : made;
}

Error newer_file_format(const std::string& path, std::int64_t version, std::int64_t known) {
  return fail(ErrorCode::newer_format,
              "{} has format version {}, but this Regent reads only up to version {}; run the "
              "newer Regent that wrote it",
              printable(path), version, known);
}

}  // namespace regent
