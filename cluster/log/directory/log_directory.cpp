#include "cluster/log/directory/log_directory.h"

#include <algorithm>

#include "cluster/base/logging.h"
#include "cluster/base/text.h"
#include "cluster/log/directory/log_folder.h"
#include "cluster/log/disk/files.h"

namespace regent {
namespace {

/// Room for a few hundred commits of an embedded store on the same disk; less on a tiny disk.
std::int64_t reserve_bytes(const DiskSpace& space) {
  return std::clamp<std::int64_t>(space.total_bytes / 64, 1, 4 * mebibyte);
}

bool only_kafka_writes(const DirectoryEntry& entry) {
  return entry.name == "meta.properties" || entry.name == "recovery-point-offset-checkpoint" ||
         entry.name == "replication-offset-checkpoint" || entry.name == ".kafka_cleanshutdown" ||
         entry.name == "bootstrap.checkpoint";
}

}  // namespace

Result<std::unique_ptr<LogDirectory>> LogDirectory::open(EventLoop& loop, Disk& disk,
                                                         BrokerId broker, const std::string& path) {
  REGENT_TRY(ensure_directory(disk, path));
  auto lock = disk.lock(path);
  if (failed_with(lock, ErrorCode::in_use)) {
    return fail(ErrorCode::in_use,
                "log directory {} is in use by another broker; stop that one, or give this one "
                "its own log.dirs",
                printable(path));
  }
  if (!lock) return lock.error();
  auto directory = std::make_unique<LogDirectory>(loop, disk, path);
  directory->lock_ = std::move(*lock);
  REGENT_TRY(directory->check_owner(broker));
  return directory;
}

Status LogDirectory::check_owner(BrokerId broker) {
  REGENT_ASSIGN(entries, disk_.list(path_));
  if (const auto sign = std::ranges::find_if(entries, only_kafka_writes); sign != entries.end()) {
    return fail(ErrorCode::invalid_config,
                "log directory {} was written by Apache Kafka (it holds {}); Regent leaves it "
                "untouched, so point log.dirs at an empty directory",
                printable(path_), sign->name);
  }
  REGENT_ASSIGN(identity, read_identity(disk_, path_));
  previous_ = identity;
  // A directory never admitted may change its id: it is empty, and the id may have been refused.
  if (identity && identity->broker != broker && !identity->cluster_id.empty()) {
    return fail(ErrorCode::invalid_config,
                "log directory {0} belongs to broker {1}, not to broker {2}; set broker.id={1}, "
                "or point log.dirs at an empty directory",
                printable(path_), raw(identity->broker), raw(broker));
  }
  if (identity) return {};
  for (const DirectoryEntry& entry : entries) {
    if (!partition_of_folder(entry)) continue;
    const auto listing = list_log_folder(disk_, path_in(path_, entry.name));
    if (!listing || listing->segment_sizes.empty()) continue;
    return fail(ErrorCode::invalid_config,
                "log directory {} holds partition {} but no {}, so its cluster is unknown; "
                "restore that file, or point log.dirs at an empty directory",
                printable(path_), printable(entry.name), log_names::identity);
  }
  return {};
}

Status LogDirectory::prepare() {
  REGENT_ASSIGN(space, disk_.space(path_));
  if (space.free_bytes < 2 * reserve_bytes(space)) note_full(0);
  REGENT_ASSIGN(entries, disk_.list(path_));
  for (const DirectoryEntry& entry : entries) {
    const std::string_view name = entry.name;
    const std::size_t dot = std::min(name.find('.'), name.size());
    const bool is_scratch =
        name.substr(dot) == log_names::deleted || name.substr(dot) == log_names::compacting;
    if (is_scratch && parse_uuid(name.substr(0, dot))) delete_later(path_in(path_, name));
  }
  REGENT_TRY(settle_discards());

  REGENT_ASSIGN(notes, EndNotes::open(disk_, path_in(path_, log_names::notes)));
  notes_ = std::move(notes);
  had_failure_ = notes_->failure_flag().raised();
  const std::string mount = disk_.mount_id(path_);
  kept_all_writes_ =
      previous_ && !had_failure_ &&
      (previous_->stopped_cleanly || (!mount.empty() && mount == previous_->mount_id));
  return {};
}

void LogDirectory::note_full(std::int64_t refused_bytes) {
  refused_bytes_ = refused_bytes;
  if (const Status freed = disk_.remove(path_in(path_, log_names::reserve)); !freed) {
    log_warning("{}", freed.error().message);
  }
}

bool LogDirectory::has_space() {
  if (!refused_bytes_) return true;
  const auto space = disk_.space(path_);
  if (!space) return false;
  // A batch that could never fit must not keep the smaller ones out for ever.
  const std::int64_t wanted = std::min(*refused_bytes_, space->total_bytes / 4);
  if (space->free_bytes < 2 * reserve_bytes(*space) + wanted) return false;
  const auto reserve = disk_.open(path_in(path_, log_names::reserve), IfMissing::create);
  const Status reserved = reserve ? (*reserve)->reserve(reserve_bytes(*space)) : reserve.error();
  // Any other error is left for the next append to report.
  if (failed_with(reserved, ErrorCode::disk_full)) return false;
  refused_bytes_.reset();
  return true;
}

std::string LogDirectory::scratch_path(std::string_view extension) const {
  return path_in(path_, fmt::format("{}{}", to_string(loop_.random_uuid()), extension));
}

Status LogDirectory::discard(const std::string& path) {
  discards_unsettled_ = true;
  const std::string doomed = scratch_path(log_names::deleted);
  const Status renamed = disk_.rename(path, doomed);
  if (!renamed) return disk_.remove(path);  // On a full disk, even a new name may not fit.
  delete_later(doomed);
  return {};
}

void LogDirectory::delete_later(const std::string& path) {
  loop_.offload(
      [&disk = disk_, directory = path_, path] {
        // Sync the rename first, or a power cut could bring back half a log under its old name.
        Status deleted = disk.sync_directory(directory);
        if (deleted) deleted = disk.remove(path);
        if (!deleted) log_warning("{}; the next start will try again", deleted.error().message);
      },
      [] {});
}

Status LogDirectory::settle_discards() {
  if (discards_unsettled_) REGENT_TRY(disk_.sync_directory(path_));
  discards_unsettled_ = false;
  return {};
}

Result<std::string> LogDirectory::set_aside_path(const std::string& name) {
  // Leaves room for the suffix within the 255 bytes of a file name.
  constexpr std::size_t longest_name = 200;
  const std::string parent = path_in(path_, log_names::set_aside);
  REGENT_TRY(ensure_directory(disk_, parent));
  REGENT_TRY(disk_.sync_directory(path_));
  std::string time = to_string(loop_.wall_time());
  time.erase(time.find('.'));
  std::erase_if(time, [](char c) { return c == '-' || c == ':'; });
  return fmt::format("{}/{}.{}Z.{:08x}", parent, name.substr(0, longest_name), time,
                     static_cast<std::uint32_t>(loop_.random()));
}

Result<std::string> LogDirectory::set_folder_aside(const std::string& name) {
  REGENT_ASSIGN(target, set_aside_path(name));
  REGENT_TRY(disk_.rename(path_in(path_, name), target));
  discards_unsettled_ = true;
  log_warning("{} is not a log that this broker serves; moved it to {}", path_in(path_, name),
              target);
  return target;
}

Status LogDirectory::rename_to_log(const std::string& folder, const std::string& name) {
  const std::string target = path_in(path_, name);
  Status renamed = disk_.rename(folder, target);
  if (!failed_with(renamed, ErrorCode::already_exists)) return renamed;
  // A crash can leave a folder that belongs to no log, and startup does not remove them all.
  REGENT_TRY(set_folder_aside(name));
  return disk_.rename(folder, target);
}

}  // namespace regent
