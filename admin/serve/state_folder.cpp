#include "admin/serve/state_folder.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

#include "admin/snapshot/capabilities.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

constexpr std::int32_t state_folder_version = 1;
constexpr const char* cluster_file_name = "cluster.json";

/// What the server must know of its cluster to answer while that is down.
struct ClusterFile {
  std::int32_t serve_state_version = 0;
  std::string cluster_id;
  ClusterKind kind = ClusterKind::apache_kafka;
  std::vector<std::string> capabilities;  ///< The cluster's own.
  REGENT_FIELDS(serve_state_version, cluster_id, kind, capabilities)
};

Error unusable_state_folder(const std::filesystem::path& path, const std::error_code& error) {
  return fail(ErrorCode::io_error, "cannot use {}: {}; choose another folder with --state-dir",
              printable(path.string()), error.message());
}

}  // namespace

Result<ServeFolder> ServeFolder::open(const std::filesystem::path& path) {
  std::error_code error;
  // Kafka does not start with a folder in its log directory that is not a partition's.
  if (std::filesystem::exists(path / "meta.properties", error)) {
    return fail(ErrorCode::invalid_usage,
                "{} is a broker's log directory; choose another folder with --state-dir",
                printable(path.string()));
  }
  std::filesystem::create_directories(path, error);
  if (error) return unusable_state_folder(path, error);
  Descriptor lock(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock || ::flock(lock.number(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return unusable_state_folder(path, {errno, std::generic_category()});
    return fail(ErrorCode::in_use,
                "another regent serve is running with {}; give each its own --state-dir",
                printable(path.string()));
  }
  ServeFolder folder(path, std::move(lock));
  REGENT_TRY(folder.read_cluster());
  return folder;
}

Status ServeFolder::read_cluster() {
  const std::string file = path_ / cluster_file_name;
  std::error_code ignored;
  if (!std::filesystem::exists(file, ignored)) return {};
  const auto damaged = [&](std::string_view cause) {
    return fail(ErrorCode::corrupt,
                "{} does not say whose state this is: {}. Restore it, or choose another folder "
                "with --state-dir",
                printable(file), cause);
  };
  REGENT_ASSIGN(text, read_saved_text(file));
  const Result<Json> json = parse_json(text);
  if (!json) return damaged(json.error().message);
  ClusterFile saved;
  const Status read = read_json(*json, saved);
  if (saved.serve_state_version > state_folder_version) {
    return fail(ErrorCode::newer_format,
                "{} has version {}, and this Regent reads version {}; run the newer release",
                printable(file), saved.serve_state_version, state_folder_version);
  }
  if (!read) return damaged(read.error().message);
  if (saved.serve_state_version < 1 || saved.cluster_id.empty()) {
    return damaged("it lacks serve_state_version or cluster_id");
  }
  const std::set<Capability> own = capabilities_named(saved.capabilities);
  cluster_ = ClusterIdentity{saved.cluster_id, std::nullopt, {own.begin(), own.end()}, saved.kind};
  return {};
}

Status ServeFolder::check_is_for(const std::string& cluster_id) const {
  if (!cluster_ || cluster_->cluster_id == cluster_id) return {};
  return fail(ErrorCode::wrong_cluster,
              "{} holds the state of cluster {}, not of {}; give each cluster its own --state-dir",
              printable(path_.string()), printable(cluster_->cluster_id), printable(cluster_id));
}

Status ServeFolder::bind_to(ClusterIdentity cluster) {
  REGENT_TRY(check_is_for(cluster.cluster_id));
  // An unchanged file is not written, so that the server starts on a full disk too.
  if (cluster_ && cluster_->kind == cluster.kind &&
      cluster_->capabilities == cluster.capabilities) {
    return {};
  }
  ClusterFile saved{state_folder_version, cluster.cluster_id, cluster.kind};
  for (const Capability each : cluster.capabilities) saved.capabilities.emplace_back(name_of(each));
  REGENT_TRY(save_file(path_ / cluster_file_name, dump_json(as_json(saved), 2) + '\n'));
  cluster.answered_by.reset();
  cluster_ = std::move(cluster);
  return {};
}

Result<std::filesystem::path> ServeFolder::part(std::string_view name) const {
  std::filesystem::path folder = path_ / name;
  std::error_code error;
  std::filesystem::create_directory(folder, error);
  if (error) return unusable_state_folder(folder, error);
  return folder;
}

Result<std::filesystem::path> default_state_folder(const std::string& cluster_id) {
  const std::optional<std::string> file = user_state_path("serve", cluster_id);
  if (!file) return fail(ErrorCode::invalid_usage, "HOME is not set, so give --state-dir");
  return std::filesystem::path(*file).replace_extension();
}

}  // namespace regent
