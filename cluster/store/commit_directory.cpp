#include "cluster/store/commit_directory.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <system_error>

#include "cluster/base/text.h"
#include "cluster/sys/descriptor.h"

namespace regent {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view identity_name = "identity";
constexpr std::string_view commits_name = "commits";
constexpr std::string_view snapshots_name = "snapshots";
constexpr std::string_view drafts_name = "drafts";
/// A draft lives for a millisecond. Removing one whose writer is only frozen fails its write.
constexpr Duration abandoned_draft_age = 1min;

std::string shown(const fs::path& path) { return printable(path.string()); }

Error cannot(std::string_view verb, const fs::path& path, int number = errno,
             ErrorCode code = ErrorCode::store_unavailable) {
  return fail(code, "cannot {} {}: {}", verb, shown(path), std::generic_category().message(number));
}

Result<std::vector<std::string>> names_in(const fs::path& directory) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(directory, error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  if (error) return cannot("list", directory, error.value());
  return names;
}

Result<std::optional<CommitRecord>> read_record(const fs::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno == ENOENT) return std::optional<CommitRecord>();
  struct stat about{};
  if (!file || ::fstat(file.number(), &about) != 0) return cannot("read", path);
  Bytes bytes(about.st_size, '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = ::read(file.number(), bytes.data() + done, bytes.size() - done);
    if (count <= 0) return cannot("read", path, count == 0 ? EIO : errno);
    done += count;
  }
  Result<CommitRecord> record = decode_commit(bytes);
  if (!record) {
    return fail(record.error().code, "cannot use {}: {}", shown(path), record.error().message);
  }
  return std::optional(*std::move(record));
}

Status write_and_sync(const fs::path& path, ByteView bytes) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) return cannot("write in", path.parent_path());
  while (!bytes.empty()) {
    const ssize_t count = ::write(file.number(), bytes.data(), bytes.size());
    if (count < 0) return cannot("write in", path.parent_path());
    bytes.remove_prefix(count);
  }
  if (::fdatasync(file.number()) != 0) return cannot("sync a file in", path.parent_path());
  return {};
}

Status sync_names(const fs::path& directory, ErrorCode code) {
  const Descriptor file(::open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!file || ::fsync(file.number()) != 0) return cannot("sync", directory, errno, code);
  return {};
}

Status make_durable_directory(const fs::path& path) {
  std::error_code error;
  if (fs::is_directory(path, error)) return {};
  if (!fs::exists(path.parent_path(), error)) {
    REGENT_TRY(make_durable_directory(path.parent_path()));
  }
  if (::mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) return cannot("create", path);
  return sync_names(path.parent_path(), ErrorCode::store_unavailable);
}

}  // namespace

CommitDirectory::CommitDirectory(fs::path path, UuidBits writer)
    : path_(std::move(path)), writer_(writer), store_id_(writer) {}

Result<CommitDirectory> CommitDirectory::open(const fs::path& path, UuidBits random) {
  std::error_code error;
  CommitDirectory directory(fs::absolute(path, error), random);
  if (error) return cannot("find", path, error.value());
  REGENT_TRY(make_durable_directory(directory.path_));
  REGENT_ASSIGN(identity, directory.read_identity());
  if (!identity) {
    // Another broker may be creating it too; the first identity to be linked counts.
    const Status created = directory.create();
    REGENT_ASSIGN(winner, directory.read_identity());
    if (!winner) return created ? cannot("find", path, ENOENT) : created.error();
    identity = winner;
  }
  directory.store_id_ = identity->store;
  // Version control and some backup tools leave out empty directories.
  for (const std::string_view name : {commits_name, snapshots_name, drafts_name}) {
    REGENT_TRY(make_durable_directory(directory.path_ / name));
  }
  return directory;
}

Status CommitDirectory::create() const {
  REGENT_ASSIGN(names, names_in(path_));
  for (const std::string& name : names) {
    if (name == commits_name || name == snapshots_name) {
      return fail(ErrorCode::corrupt, "{} is missing; restore it from a backup of {}",
                  shown(path_ / identity_name), shown(path_));
    }
    if (name != drafts_name && name != "lost+found") {
      return fail(ErrorCode::invalid_config,
                  "{} holds \"{}\", so it is not a Regent metadata directory; set "
                  "regent.metadata.dir to a new or empty one",
                  shown(path_), printable(name));
    }
  }
  REGENT_TRY(make_durable_directory(path_ / drafts_name));
  REGENT_TRY(publish(path_ / identity_name, encode_commit({.store = store_id_})));
  return {};
}

fs::path CommitDirectory::path_of(CommitFolder shelf) const {
  return path_ / (shelf == CommitFolder::commits ? commits_name : snapshots_name);
}

fs::path CommitDirectory::path_of(CommitFolder shelf, std::int64_t number) const {
  return path_of(shelf) / fmt::format("{:020}", number);
}

fs::path CommitDirectory::draft_path() const {
  return path_ / drafts_name / fmt::format("{}.{}", to_string(writer_), ::gettid());
}

Result<std::optional<CommitRecord>> CommitDirectory::read_identity() const {
  return read_record(path_ / identity_name);
}

Status CommitDirectory::check_identity() const {
  REGENT_ASSIGN(identity, read_identity());
  if (identity && identity->store == store_id_) return {};
  return fail(ErrorCode::store_unavailable, "the metadata directory {} {}; put it back",
              shown(path_), identity ? "has been replaced by another cluster's" : "has gone");
}

Status CommitDirectory::check_writable(bool by_writing) const {
  const fs::path commits = path_of(CommitFolder::commits);
  if (::faccessat(AT_FDCWD, commits.c_str(), W_OK, AT_EACCESS) != 0) {
    return cannot("write in", commits);
  }
  struct statvfs space{};
  const bool looks_full = ::statvfs(commits.c_str(), &space) == 0 && space.f_bavail == 0;
  if (!by_writing && !looks_full) return {};
  const fs::path draft = draft_path();
  Status written = write_and_sync(draft, Bytes(4 * kibibyte, '\n'));
  ::unlink(draft.c_str());
  return written;
}

Result<std::vector<std::int64_t>> CommitDirectory::list(CommitFolder shelf) const {
  REGENT_ASSIGN(names, names_in(path_of(shelf)));
  std::vector<std::int64_t> numbers;
  for (const std::string& name : names) {
    if (const auto number = parse_integer(name)) numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

Result<std::int64_t> CommitDirectory::newest(CommitFolder shelf) const {
  REGENT_ASSIGN(numbers, list(shelf));
  return numbers.empty() ? 0 : numbers.back();
}

bool CommitDirectory::has(CommitFolder shelf, std::int64_t number) const {
  return ::access(path_of(shelf, number).c_str(), F_OK) == 0;
}

Result<std::optional<CommitRecord>> CommitDirectory::read(CommitFolder shelf,
                                                          std::int64_t number) const {
  const fs::path path = path_of(shelf, number);
  REGENT_ASSIGN(record, read_record(path));
  if (record && (record->store != store_id_ || record->number != number)) {
    REGENT_TRY(check_identity());
    return fail(ErrorCode::corrupt, "cannot use {}: it was renamed or copied from another store",
                shown(path));
  }
  return std::move(record);
}

Result<bool> CommitDirectory::add(CommitFolder shelf, const CommitRecord& record) const {
  return publish(path_of(shelf, record.number), encode_commit(record));
}

Result<bool> CommitDirectory::publish(const fs::path& target, ByteView bytes) const {
  const fs::path draft = draft_path();
  ::unlink(draft.c_str());
  Status drafted = write_and_sync(draft, bytes);
  // Check with the draft in place: if the directory is swapped later, link() will not find it.
  if (drafted && target.filename() != identity_name) drafted = check_identity();
  const int link_error = drafted && ::link(draft.c_str(), target.c_str()) != 0 ? errno : 0;
  ::unlink(draft.c_str());
  REGENT_TRY(drafted);
  if (link_error == EEXIST) return false;
  if (link_error != 0) {
    return cannot("link", target, link_error,
                  link_error == EIO ? ErrorCode::outcome_unknown : ErrorCode::store_unavailable);
  }
  REGENT_TRY(sync_names(target.parent_path(), ErrorCode::outcome_unknown));
  return true;
}

void CommitDirectory::remove_covered_by(std::int64_t number) const {
  const auto remove_up_to = [&](CommitFolder shelf, std::int64_t last) {
    const auto numbers = list(shelf);
    if (!numbers) return;
    for (const std::int64_t old : *numbers) {
      if (old <= last) ::unlink(path_of(shelf, old).c_str());
    }
  };
  remove_up_to(CommitFolder::commits, number);
  remove_up_to(CommitFolder::snapshots, number - 1);

  const auto drafts = names_in(path_ / drafts_name);
  if (!drafts) return;
  for (const std::string& name : *drafts) {
    const fs::path draft = path_ / drafts_name / name;
    std::error_code error;
    const auto written = fs::last_write_time(draft, error);
    if (!error && fs::file_time_type::clock::now() - written > abandoned_draft_age) {
      ::unlink(draft.c_str());
    }
  }
}

}  // namespace regent
