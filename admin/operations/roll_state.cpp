#include "admin/operations/roll_state.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

constexpr std::int32_t current_roll_state_version = 1;

Error state_file_error(std::string_view action, const std::string& path) {
  return fail(ErrorCode::io_error, "cannot {} {}: {}; choose another place with --state", action,
              printable(path), std::generic_category().message(errno));
}

Result<RollState> parse_roll_state(std::string_view text) {
  REGENT_ASSIGN(json, parse_json(text));
  REGENT_ASSIGN(state, json_as<RollState>(json));
  if (state.roll_state_version != current_roll_state_version) {
    return fail(ErrorCode::invalid_input, "its roll_state_version is not {}",
                current_roll_state_version);
  }
  return std::move(state);
}

}  // namespace

BrokerList RollState::restarting_brokers() const {
  BrokerList brokers;
  for (const BegunRestart& restart : restarting) brokers.push_back(restart.broker);
  return brokers;
}

Result<std::string> default_roll_state_path(std::string_view cluster_id) {
  if (auto path = user_state_path("roll", cluster_id)) return *std::move(path);
  return fail(ErrorCode::invalid_usage, "HOME is not set, so name a state file with --state");
}

Result<RollState> load_roll_state(const std::string& path, const std::string& cluster_id,
                                  bool start_over) {
  const auto now = std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now());
  RollState fresh{current_roll_state_version, cluster_id, now};
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return fresh;
  if (!S_ISREG(status.st_mode)) {
    return fail(ErrorCode::invalid_input,
                "{} is not a regular file, so it cannot hold a roll's state", printable(path));
  }
  REGENT_ASSIGN(text, read_saved_text(path));
  if (trim(text).empty()) return fresh;
  Result<RollState> saved = parse_roll_state(text);
  const bool ours = saved && saved->cluster_id == cluster_id;
  if (start_over) {
    if (ours) fresh.restarting = saved->restarting;
    return fresh;
  }
  if (ours) return saved;
  constexpr std::string_view way_out = "Name another with --state, or replace it with --start-over";
  if (!saved) {
    return fail(ErrorCode::invalid_input, "{} is not the state file of a roll: {}. {}",
                printable(path), saved.error().message, way_out);
  }
  return fail(ErrorCode::wrong_cluster, "{} records a roll of cluster {}, but this is {}. {}",
              printable(path), printable(saved->cluster_id), printable(cluster_id), way_out);
}

std::optional<RollState> find_interrupted_roll(const std::optional<std::string>& path,
                                               std::string_view named) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  std::vector<fs::path> files;
  if (path) {
    files.emplace_back(*path);
  } else if (const auto any = default_roll_state_path("")) {
    files.assign(fs::directory_iterator(fs::path(*any).parent_path(), ignored), {});
  }
  std::optional<RollState> latest;
  for (const fs::path& file : files) {
    if (!fs::is_regular_file(file, ignored)) continue;
    const Result<std::string> text = read_saved_text(file);
    if (!text) continue;
    Result<RollState> state = parse_roll_state(*text);
    if (!state || state->cluster_id.empty() || state->restarting.empty()) continue;
    if (state->way_back.named == named && (!latest || latest->started < state->started)) {
      latest = std::move(*state);
    }
  }
  return latest;
}

Result<std::unique_ptr<RollStateFile>> RollStateFile::lock(const std::string& path) {
  // Use the canonical path, so that aliases share a lock. Any error here resurfaces in open().
  std::error_code ignored;
  const auto target =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  const std::string real_path = target.empty() ? path : target.string();
  std::filesystem::create_directories(target.parent_path(), ignored);
  const std::string lock_path = real_path + ".lock";
  while (true) {
    Descriptor file(::open(lock_path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644));
    if (!file) return state_file_error("create", lock_path);
    if (::flock(file.number(), LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) return state_file_error("lock", lock_path);
      return fail(ErrorCode::in_use, "another roll is running with {}", printable(path));
    }
    // The last holder may have removed the file between our opening and locking it.
    struct stat status{};
    if (::fstat(file.number(), &status) != 0 || status.st_nlink > 0) {
      return std::make_unique<RollStateFile>(real_path, std::move(file));
    }
  }
}

RollStateFile::~RollStateFile() { ::unlink((path_ + ".lock").c_str()); }

Status RollStateFile::save(const RollState& state) const {
  if (state.has_begun()) return save_file(path_, dump_json(as_json(state), 2) + "\n");
  if (::unlink(path_.c_str()) != 0 && errno != ENOENT) return state_file_error("remove", path_);
  // Sync the folder: a file that came back after a power cut would make the next roll skip brokers.
  const Descriptor folder(
      ::open(std::filesystem::path(path_).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (!folder || ::fsync(folder.number()) != 0) return state_file_error("remove", path_);
  return {};
}

}  // namespace regent
