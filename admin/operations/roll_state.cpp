#include "admin/operations/roll_state.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

constexpr std::int32_t current_roll_state_version = 1;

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
  return state_file_path(std::nullopt, "roll", cluster_id);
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

Status save_roll_state(const StateFile& file, const RollState& state) {
  return state.has_begun() ? file.save(as_json(state)) : file.remove();
}

}  // namespace regent
