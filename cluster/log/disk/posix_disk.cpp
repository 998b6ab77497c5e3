#include "cluster/log/disk/posix_disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "cluster/base/text.h"
#include "cluster/sys/descriptor.h"

namespace regent {
namespace {

Error errno_error(std::string_view action, std::string_view path, int number = errno) {
  ErrorCode code = ErrorCode::io_error;
  if (number == ENOENT) code = ErrorCode::not_found;
  if (number == EEXIST || number == ENOTEMPTY) code = ErrorCode::already_exists;
  if (number == ENOSPC || number == EDQUOT || number == EFBIG) code = ErrorCode::disk_full;
  return fail(code, "cannot {} {}: {}", action, printable(path),
              std::generic_category().message(number));
}

template <class Call>
auto despite_signals(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

Descriptor open_path(const std::string& path, int flags) {
  return Descriptor(despite_signals([&] { return ::open(path.c_str(), flags | O_CLOEXEC, 0644); }));
}

/// Before Linux 5.17 syncfs() hides some errors, and outside ext4 and XFS it may do nothing.
bool syncfs_is_trustworthy(const Descriptor& directory) {
  utsname kernel{};
  struct statfs system{};
  return ::uname(&kernel) == 0 && ::strverscmp(kernel.release, "5.17") >= 0 &&
         ::fstatfs(directory.number(), &system) == 0 &&
         (system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC);
}

class PosixLock : public DirectoryLock {
 public:
  explicit PosixLock(Descriptor directory) : directory_(std::move(directory)) {}

  bool sync_together(const std::vector<std::string>& folders) override {
    struct stat own{};
    // A partition's folder may be a link to another disk.
    const auto lies_here = [&](const std::string& folder) {
      struct stat status{};
      return ::stat(folder.c_str(), &status) == 0 && status.st_dev == own.st_dev;
    };
    return ::syncfs(directory_.number()) == 0 && syncfs_is_trustworthy(directory_) &&
           ::fstat(directory_.number(), &own) == 0 && std::ranges::all_of(folders, lies_here);
  }

 private:
  Descriptor directory_;
};

class PosixMapping : public Mapping {
 public:
  PosixMapping(void* address, std::size_t bytes) : address_(address), bytes_(bytes) {}
  PosixMapping(const PosixMapping&) = delete;
  ~PosixMapping() override { ::munmap(address_, bytes_); }

  char* data() override { return static_cast<char*>(address_); }

 private:
  void* address_;
  std::size_t bytes_;
};

class PosixFile : public File {
 public:
  PosixFile(Descriptor descriptor, std::string path)
      : descriptor_(std::move(descriptor)), path_(std::move(path)) {}

  Result<std::int64_t> size() override {
    struct stat status{};
    if (::fstat(number(), &status) != 0) return errno_error("examine", path_);
    return status.st_size;
  }

  Result<std::size_t> read_at(std::int64_t position, std::span<char> into) override {
    std::size_t done = 0;
    while (done < into.size()) {
      const ssize_t count = despite_signals(
          [&] { return ::pread(number(), &into[done], into.size() - done, position + done); });
      if (count < 0) return errno_error("read", path_);
      if (count == 0) break;
      done += count;
    }
    return done;
  }

  bool read_cached_at(std::int64_t position, std::span<char> into) override {
    const iovec piece{into.data(), into.size()};
    const ssize_t count = ::preadv2(number(), &piece, 1, position, RWF_NOWAIT);
    if (count >= 0 || errno == EAGAIN) return count == std::ssize(into);
    // This file system cannot tell; tmpfs, for one, never waits anyway.
    const auto read = read_at(position, into);
    return read && *read == into.size();
  }

  Status write_at(std::int64_t position, ByteView bytes) override {
    while (!bytes.empty()) {
      const ssize_t count =
          despite_signals([&] { return ::pwrite(number(), bytes.data(), bytes.size(), position); });
      if (count < 0) return errno_error("write", path_);
      bytes.remove_prefix(count);
      position += count;
    }
    return {};
  }

  Status truncate(std::int64_t size) override {
    if (despite_signals([&] { return ::ftruncate(number(), size); }) == 0) return {};
    return errno_error("truncate", path_);
  }

  Status reserve(std::int64_t bytes) override {
    int problem = EINTR;
    while (problem == EINTR) problem = ::posix_fallocate(number(), 0, bytes);
    return problem == 0 ? Status() : errno_error("reserve space for", path_, problem);
  }

  Status sync() override {
    if (despite_signals([&] { return ::fdatasync(number()); }) == 0) return {};
    // Report even ENOSPC as io_error, because the unsynced pages may be gone.
    return Error{ErrorCode::io_error, errno_error("sync", path_).message};
  }

  void forget_cached() override { ::posix_fadvise(number(), 0, 0, POSIX_FADV_DONTNEED); }

  Result<std::unique_ptr<Mapping>> map(std::size_t bytes) override {
    void* address = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, number(), 0);
    if (address == MAP_FAILED) return errno_error("map", path_);
    return {std::make_unique<PosixMapping>(address, bytes)};
  }

 private:
  int number() const { return descriptor_.number(); }

  Descriptor descriptor_;
  std::string path_;
};

std::string kernel_boot_id() {
  const Descriptor file = open_path("/proc/sys/kernel/random/boot_id", O_RDONLY);
  std::array<char, 64> text{};
  const ssize_t count = file ? ::read(file.number(), text.data(), text.size()) : 0;
  return count > 0 ? std::string(trim({text.data(), static_cast<std::size_t>(count)})) : "";
}

/// Names the mounted instance of a device's file system by the entry that the kernel makes for it.
/// Unlike a mount's number, it stays the same when a service restarts in a new mount namespace.
std::string superblock_id(std::uint32_t major, std::uint32_t minor) {
  std::array<char, 1024> target{};
  const std::string link = fmt::format("/sys/dev/block/{}:{}", major, minor);
  if (::readlink(link.c_str(), target.data(), target.size() - 1) <= 0) return "";
  const std::string_view device_path(target.data());
  const std::string_view device = device_path.substr(device_path.rfind('/') + 1);
  for (const char* type : {"ext4", "xfs", "f2fs"}) {
    struct stat entry{};
    if (::stat(fmt::format("/sys/fs/{}/{}", type, device).c_str(), &entry) == 0) {
      return fmt::format("{}-{}", type, entry.st_ino);
    }
  }
  return "";
}

class PosixDisk : public Disk {
 public:
  Result<std::unique_ptr<File>> open(const std::string& path, IfMissing if_missing) override {
    Descriptor file = open_path(path, O_RDWR | (if_missing == IfMissing::create ? O_CREAT : 0));
    if (!file) return errno_error("open", path);
    return {std::make_unique<PosixFile>(std::move(file), path)};
  }

  Result<std::vector<DirectoryEntry>> list(const std::string& directory) override {
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(::opendir(directory.c_str()), ::closedir);
    if (!stream) return errno_error("list", directory);
    std::vector<DirectoryEntry> entries;
    while (true) {
      errno = 0;
      const dirent* entry = ::readdir(stream.get());
      if (entry == nullptr) break;
      const std::string name = entry->d_name;
      if (name == "." || name == "..") continue;
      struct stat status{};
      if (::fstatat(::dirfd(stream.get()), name.c_str(), &status, 0) == 0) {
        entries.push_back({name, S_ISDIR(status.st_mode), status.st_size});
      } else if (errno != ENOENT) {
        return errno_error("list", directory);
      }
    }
    if (errno != 0) return errno_error("list", directory);
    std::ranges::sort(entries, {}, &DirectoryEntry::name);
    return entries;
  }

  Status make_directory(const std::string& path) override {
    return ::mkdir(path.c_str(), 0755) == 0 ? Status() : errno_error("create", path);
  }

  Status rename(const std::string& from, const std::string& to) override {
    return ::rename(from.c_str(), to.c_str()) == 0 ? Status() : errno_error("rename", from);
  }

  Status remove(const std::string& path) override {
    if (::unlink(path.c_str()) == 0 || errno == ENOENT) return {};
    if (errno != EISDIR) return errno_error("remove", path);
    REGENT_ASSIGN(entries, list(path));
    for (const DirectoryEntry& entry : entries) REGENT_TRY(remove(path + "/" + entry.name));
    return ::rmdir(path.c_str()) == 0 ? Status() : errno_error("remove", path);
  }

  Status sync_directory(const std::string& path) override {
    const Descriptor directory = open_path(path, O_RDONLY | O_DIRECTORY);
    if (!directory) return errno_error("open", path);
    if (despite_signals([&] { return ::fsync(directory.number()); }) == 0) return {};
    return Error{ErrorCode::io_error, errno_error("sync", path).message};
  }

  Result<std::unique_ptr<DirectoryLock>> lock(const std::string& directory) override {
    Descriptor opened = open_path(directory, O_RDONLY | O_DIRECTORY);
    if (!opened) return errno_error("open", directory);
    if (::flock(opened.number(), LOCK_EX | LOCK_NB) == 0) {
      return {std::make_unique<PosixLock>(std::move(opened))};
    }
    if (errno != EWOULDBLOCK) return errno_error("lock", directory);
    return fail(ErrorCode::in_use, "{} is locked", printable(directory));
  }

  Result<DiskSpace> space(const std::string& directory) override {
    struct statvfs status{};
    if (::statvfs(directory.c_str(), &status) != 0) return errno_error("examine", directory);
    return DiskSpace{static_cast<std::int64_t>(status.f_blocks * status.f_frsize),
                     static_cast<std::int64_t>(status.f_bavail * status.f_frsize)};
  }

  std::string mount_id(const std::string& directory) override {
    // STATX_MNT_ID_UNIQUE. Kernels before 6.8 ignore it and give a number that may be reused.
    constexpr unsigned unique_mount_number = 0x4000;
    struct statx status{};
    const std::string boot = kernel_boot_id();
    if (boot.empty() || ::statx(AT_FDCWD, directory.c_str(), 0,
                                STATX_INO | STATX_MNT_ID | unique_mount_number, &status) != 0) {
      return "";
    }
    std::string mount = superblock_id(status.stx_dev_major, status.stx_dev_minor);
    if (mount.empty()) mount = fmt::format("mount-{}", status.stx_mnt_id);
    return fmt::format("{}/{}:{}/{}/{}", boot, status.stx_dev_major, status.stx_dev_minor, mount,
                       status.stx_ino);
  }
};

}  // namespace

std::unique_ptr<Disk> make_posix_disk() { return std::make_unique<PosixDisk>(); }

}  // namespace regent
