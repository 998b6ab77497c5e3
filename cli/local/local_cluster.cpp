#include "cli/local/local_cluster.h"

#include <dirent.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "admin/snapshot/rehearsed_load.h"
#include "cli/framework/format.h"
#include "cli/framework/units.h"
#include "cli/local/ports.h"
#include "cluster/base/json.h"
#include "cluster/config/files/properties.h"
#include "cluster/config/files/server_properties.h"
#include "cluster/sys/process_environment.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view broker_folder_prefix = "broker-";

Error folder_error(std::string_view action, const fs::path& path, const std::string& cause) {
  return fail(ErrorCode::io_error, "cannot {} {}: {}", action, printable(path.string()), cause);
}

std::optional<BrokerId> broker_of_folder(const fs::path& folder) {
  const std::string name = folder.filename();
  if (!name.starts_with(broker_folder_prefix)) return std::nullopt;
  const Result<BrokerId> id = parse_broker_id(name.substr(broker_folder_prefix.size()));
  const bool exact = id && name == fmt::format("{}{}", broker_folder_prefix, *id);
  return exact ? std::optional(*id) : std::nullopt;
}

std::string with_settings(std::string text, const ConfigMap& settings) {
  if (!text.ends_with('\n')) text += '\n';
  for (const auto& [key, value] : settings) {
    const std::string line = property_line(key, value);
    const std::size_t found = text.rfind('\n' + key + '=');
    if (found == std::string::npos) {
      text += line;  // Also right if the key is spelt another way above: the last one counts.
    } else {
      text.replace(found + 1, text.find('\n', found + 1) - found, line);
    }
  }
  return text;
}

}  // namespace

Status write_local_file(const fs::path& path, std::string_view text) {
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) return folder_error("create", path.parent_path(), error.message());
  return save_file(path.string(), text);
}

Result<LocalCluster> LocalCluster::at(const std::string& dir) {
  if (dir.empty()) return usage_error("--dir is empty");
  std::error_code error;
  fs::path path = fs::weakly_canonical(fs::absolute(dir, error), error);
  if (error) return folder_error("find", dir, error.message());
  if (!path.has_filename()) path = path.parent_path();
  if (path.string().find(',') != std::string::npos) {
    return usage_error("{} has a comma in it, which log.dirs cannot hold",
                       printable(path.string()));
  }
  return LocalCluster(std::move(path));
}

std::string LocalCluster::shown_dir() const { return printable(shell_word(dir_.string())); }

Result<FolderLock> LocalCluster::lock() const {
  DIR* const folder = ::opendir(dir_.c_str());
  if (folder == nullptr) return folder_error("open", dir_, std::strerror(errno));
  FolderLock held(folder, ::closedir);
  if (::flock(::dirfd(folder), LOCK_EX) != 0)
    return folder_error("lock", dir_, std::strerror(errno));
  return held;
}

bool LocalCluster::has_record() const {
  std::error_code ignored;
  return fs::exists(record_file(), ignored);
}

Status LocalCluster::read_record() {
  if (!has_record()) {
    return fail(ErrorCode::not_found,
                "there is no local cluster in {0}; start one with: regent local up --dir {0}",
                shown_dir());
  }
  const std::string file = record_file();
  REGENT_ASSIGN(text, read_saved_text(file));
  const Result<Json> json = parse_json(text);
  const Result<LocalRecord> read = json ? json_as<LocalRecord>(*json) : json.error();
  if (!read || read->dir.empty()) {
    return fail(ErrorCode::corrupt, "{} does not describe a local cluster{}", printable(file),
                read ? "" : ": " + read.error().message);
  }
  if (read->version > LocalRecord::current_version) {
    return fail(ErrorCode::newer_format, "{} was written by a newer Regent", printable(file));
  }
  if (read->dir != dir_) {
    return fail(
        ErrorCode::invalid_input,
        "the cluster in {} was made in {}, and its brokers' files point there; move it back",
        shown_dir(), printable(read->dir));
  }
  record = *read;
  return {};
}

Status LocalCluster::write_record() const {
  return write_local_file(record_file(), dump_json(as_json(record), 2) + '\n');
}

std::vector<fs::path> LocalCluster::own_entries() const {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(dir_, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (entry->path() == record_file() || name == "metadata" || name == "zookeeper" ||
        name == rehearsed_load_file || broker_of_folder(entry->path())) {
      entries.push_back(entry->path());
    }
  }
  return entries;
}

fs::path LocalCluster::broker_folder(BrokerId id) const {
  return dir_ / fmt::format("{}{}", broker_folder_prefix, id);
}

fs::path LocalCluster::properties_file(BrokerId id) const {
  return broker_folder(id) / "server.properties";
}

BrokerList LocalCluster::brokers() const {
  BrokerList ids;
  for (const fs::path& entry : own_entries()) {
    std::error_code ignored;
    const std::optional<BrokerId> id = broker_of_folder(entry);
    if (id && fs::exists(properties_file(*id), ignored)) ids.push_back(*id);
  }
  std::ranges::sort(ids);
  return ids;
}

Result<BrokerConfig> LocalCluster::load_config(BrokerId id, std::string text) const {
  REGENT_ASSIGN(loaded, load_broker_config({properties_file(id),
                                            std::move(text),
                                            {},
                                            broker_folder(id),
                                            process_environment(broker_folder(id))}));
  if (loaded.config.id == id) return std::move(loaded.config);
  return fail(ErrorCode::invalid_config,
              "{} gives the id {}; to keep that id, rename its folder to {}",
              printable(properties_file(id).string()), loaded.config.id,
              broker_folder(loaded.config.id).filename().string());
}

Result<BrokerConfig> LocalCluster::config(BrokerId id) const {
  REGENT_ASSIGN(text, read_saved_text(properties_file(id)));
  return load_config(id, std::move(text));
}

std::map<BrokerId, LocalProcess> LocalCluster::processes() const {
  std::map<BrokerId, LocalProcess> found;
  for (const auto& [process, card] : running_brokers()) {
    if (card.local_dir == dir_) found.emplace(card.id, process);
  }
  return found;
}

std::string LocalCluster::bootstrap_servers() const {
  std::vector<std::string> addresses;
  for (const BrokerId id : brokers()) {
    if (const auto loaded = config(id)) addresses.push_back(to_string(loaded->listener));
  }
  return join(addresses, ",");
}

Status LocalCluster::add_broker(BrokerId id, std::uint16_t port, std::uint16_t admin_port,
                                const ConfigMap& settings) const {
  std::string text = "# Written by regent local. Edits take effect when the broker next starts.\n";
  const auto add = [&](std::string_view key, const std::string& value) {
    text += property_line(key, value);
  };
  add("broker.id", std::to_string(raw(id)));
  add("listeners", "PLAINTEXT://" + to_string(Endpoint{local_host, port}));
  add("log.dirs", broker_folder(id) / "data");
  if (uses_zookeeper()) {
    add("zookeeper.connect", to_string(Endpoint{local_host, record.zookeeper_port}));
  } else if (uses_quorum()) {
    std::vector<std::string> voters;
    voters.reserve(local_voters);
    for (std::int32_t at = 0; at < local_voters; ++at) {
      voters.push_back(fmt::format("{}@{}:{}", at + 1, local_host, record.base_port + at));
    }
    add("controller.quorum.voters", join(voters, ","));
  } else {
    add("regent.metadata.dir", dir_ / "metadata");
  }
  add("regent.admin.listener", to_string(Endpoint{local_host, admin_port}));
  add("regent.local.dir", dir_);
  if (is_rehearsal()) add("regent.rehearsal.dir", dir_);
  for (const auto& [key, value] : settings) add(key, value);
  REGENT_TRY(load_config(id, text));
  return write_local_file(properties_file(id), text);
}

Result<BrokerList> LocalCluster::edit_brokers(const BrokerList& ids,
                                              const ConfigMap& settings) const {
  std::map<BrokerId, std::string> edited;
  for (const BrokerId id : ids) {
    REGENT_ASSIGN(before, read_saved_text(properties_file(id)));
    std::string text = with_settings(before, settings);
    if (text == before) continue;
    REGENT_TRY(load_config(id, text));
    edited[id] = std::move(text);
  }
  BrokerList changed;
  for (const auto& [id, text] : edited) {
    REGENT_TRY(write_local_file(properties_file(id), text));
    changed.push_back(id);
  }
  return changed;
}

}  // namespace regent
