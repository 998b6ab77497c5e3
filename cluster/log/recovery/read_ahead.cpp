#include "cluster/log/recovery/read_ahead.h"

#include <atomic>

#include "cluster/log/directory/log_folder.h"
#include "cluster/log/disk/files.h"

namespace regent {
namespace {

constexpr int reading_threads = 6;
constexpr std::size_t fewest_logs_read_ahead = 1000;

/// Errors are left for recovery to find.
void read_log_ahead(Disk& disk, const std::string& folder) {
  std::ignore = read_topic_id(disk, folder);
  const auto listing = list_log_folder(disk, folder);
  if (!listing || listing->segment_sizes.empty()) return;
  const auto [base, size] = *listing->segment_sizes.rbegin();
  const auto file = disk.open(offset_path(folder, base, log_names::segment), IfMissing::fail);
  if (file) std::ignore = read_rest(**file, std::max<std::int64_t>(size - 4 * kibibyte, 0));
}

}  // namespace

void read_logs_ahead(EventLoop& loop, Disk& disk, const std::string& directory,
                     const std::vector<DirectoryEntry>& entries) {
  if (entries.size() < fewest_logs_read_ahead) return;
  struct Folders {
    std::vector<std::string> paths;
    std::atomic<std::size_t> taken = 0;
  };
  const auto folders = std::make_shared<Folders>();
  for (const DirectoryEntry& entry : entries) {
    if (partition_of_folder(entry)) folders->paths.push_back(path_in(directory, entry.name));
  }
  const auto read = [&disk, folders] {
    for (std::size_t at = folders->taken++; at < folders->paths.size(); at = folders->taken++) {
      read_log_ahead(disk, folders->paths[at]);
    }
  };
  for (int thread = 0; thread < reading_threads; ++thread) loop.offload(read, [] {});
}

}  // namespace regent
