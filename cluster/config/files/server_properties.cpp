#include "cluster/config/files/server_properties.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "cluster/base/text.h"
#include "cluster/config/files/config_providers.h"
#include "cluster/config/files/file_settings.h"
#include "cluster/config/files/listeners.h"
#include "cluster/config/files/zookeeper_address.h"

namespace regent {
namespace {

constexpr const char* voters_key = "controller.quorum.voters";

std::string absolute_folder(const std::string& path, const std::string& working_directory) {
  std::string folder = (std::filesystem::path(working_directory) / path).lexically_normal();
  if (folder.size() > 1 && folder.ends_with('/')) folder.pop_back();
  return folder;
}

Result<BrokerId> configured_broker_id(const FileSettings& settings) {
  std::optional<std::int64_t> id;
  for (const std::string key : {"broker.id", "node.id"}) {
    // -1 is Kafka's default, and means that the key is not set.
    if (!settings.has(key) || settings.text(key) == "-1") continue;
    const std::optional<std::int64_t> given = parse_integer(settings.text(key));
    if (id && id != given) {
      return settings.blame(key,
                            fmt::format("is {} but broker.id is {}; keep only one", *given, *id));
    }
    id = given;
  }
  return id ? static_cast<BrokerId>(*id) : BrokerConfig{}.id;
}

Result<std::vector<std::string>> configured_log_dirs(const FileSettings& settings,
                                                     const std::string& working_directory) {
  const std::string key =
      settings.has("log.dir") && !settings.has("log.dirs") ? "log.dir" : "log.dirs";
  std::vector<std::string> folders;
  for (const std::string& item : settings.list(key)) {
    std::string folder = absolute_folder(item, working_directory);
    for (const std::string& other : folders) {
      if ((folder + '/').starts_with(other + '/') || other.starts_with(folder + '/')) {
        return settings.blame(key, fmt::format("lists {} and {}, which overlap", other, folder));
      }
    }
    folders.push_back(std::move(folder));
  }
  if (folders.empty()) {
    return settings.blame(key, "must name the folder that holds this broker's records");
  }
  return folders;
}

Status check_kraft_keys(const FileSettings& settings) {
  if (settings.text("process.roles") == "controller") {
    return settings.blame("process.roles",
                          "asks for a process that is only a controller, and Regent has none: any "
                          "broker can become the controller, so start only the brokers");
  }
  const std::string key = "controller.quorum.bootstrap.servers";
  if (settings.list(key).size() <= 1 || settings.has(voters_key)) return {};
  return settings.blame(key,
                        fmt::format("lists {} servers, but a quorum is founded only from {}; "
                                    "list the voters there, as id@host:port of their Kafka ports",
                                    settings.list(key).size(), voters_key));
}

Result<std::vector<VoterAddress>> configured_voters(const FileSettings& settings,
                                                    const BrokerConfig& config) {
  std::vector<VoterAddress> voters;
  for (const std::string& item : settings.list(voters_key)) {
    const std::size_t at = std::min(item.find('@'), item.size() - 1);
    const std::optional<std::int64_t> id = parse_integer(item.substr(0, at));
    const std::optional<Endpoint> endpoint = parse_listen_address(item.substr(at + 1));
    if (!id || !std::in_range<std::int32_t>(*id) || *id < 0 || !endpoint ||
        endpoint->host.empty()) {
      return settings.blame(voters_key,
                            fmt::format("must list id@host:port, not '{}'", printable(item)));
    }
    const VoterAddress voter{static_cast<BrokerId>(*id), *endpoint};
    for (const VoterAddress& other : voters) {
      if (other.broker != voter.broker && other.endpoint != voter.endpoint) continue;
      return settings.blame(voters_key,
                            fmt::format("repeats an id or an address in '{}'", printable(item)));
    }
    const std::uint16_t port = voter.endpoint.port;
    if (voter.broker == config.id && port != config.advertised.port &&
        port != config.listener.port) {
      return settings.blame(
          voters_key, fmt::format("gives this broker port {}, but Regent's voters talk on their "
                                  "Kafka ports; write {}@{}, and likewise for the others",
                                  port, config.id, to_string(config.advertised)));
    }
    voters.push_back(voter);
  }
  std::ranges::sort(voters);
  return voters;
}

Status load_quorum_keys(FileSettings& settings, const std::string& working_directory,
                        BrokerConfig& config) {
  if (settings.has("zookeeper.connect")) {
    return settings.blame(voters_key, "and zookeeper.connect name two stores; keep only one");
  }
  REGENT_ASSIGN(voters, configured_voters(settings, config));
  config.quorum_voters = std::move(voters);
  const std::string parent =
      settings.has("metadata.log.dir")
          ? absolute_folder(settings.text("metadata.log.dir"), working_directory)
          : config.log_dirs.front();
  config.metadata_dir = absolute_folder("regent-quorum", parent);
  if (settings.has("regent.metadata.dir")) {
    settings.note_no_effect("regent.metadata.dir (the quorum is the store)");
  }
  return {};
}

Result<std::string> configured_zookeeper(const FileSettings& settings) {
  const std::string key = "zookeeper.connect";
  const Result<ZooKeeperAddress> address = parse_zookeeper_connect(settings.text(key));
  if (!address) return settings.blame(key, address.error().message);
  std::vector<std::string> servers;
  servers.reserve(address->servers.size());
  for (const Endpoint& server : address->servers) servers.push_back(to_string(server));
  return join(servers, ",") + address->chroot;
}

Status load_store_keys(FileSettings& settings, const std::string& working_directory,
                       LoadedConfig& loaded) {
  BrokerConfig& config = loaded.config;
  const std::string folder_key = "regent.metadata.dir";
  config.zookeeper_session_timeout =
      Duration{*parse_integer(settings.text("zookeeper.session.timeout.ms"))};
  if (settings.list(voters_key).size() > 1)
    return load_quorum_keys(settings, working_directory, config);
  if (settings.has("zookeeper.connect")) {
    REGENT_ASSIGN(connect, configured_zookeeper(settings));
    config.zookeeper_connect = connect;
    if (settings.has(folder_key)) settings.note_no_effect(folder_key + " (ZooKeeper is the store)");
  } else if (settings.has(folder_key)) {
    config.metadata_dir = absolute_folder(settings.text(folder_key), working_directory);
    if (std::ranges::count(config.log_dirs, config.metadata_dir) > 0) {
      return settings.blame(folder_key, "must not be a log folder; give it a folder of its own");
    }
  } else {
    config.metadata_dir = absolute_folder("regent-metadata", config.log_dirs.front());
    loaded.standalone = true;
  }
  return {};
}

ConnectionLimits configured_limits(const FileSettings& settings) {
  const auto number = [&](const char* key) { return *parse_integer(settings.text(key)); };
  ConnectionLimits limits;
  limits.request_bytes = number("socket.request.max.bytes");
  if (const auto bytes = number("queued.max.request.bytes"); bytes > 0) limits.memory_bytes = bytes;
  limits.clients = number("max.connections");
  limits.clients_per_host = number("max.connections.per.ip");
  const Duration idle_time(number("connections.max.idle.ms"));
  limits.idle_time = idle_time < 0ms ? Duration::max() : idle_time;
  limits.receive_time = Duration(number("regent.request.receive.timeout.ms"));
  return limits;
}

Result<LoadedConfig> load_with_providers(const ServerProperties& properties,
                                         ConfigProviders& providers) {
  REGENT_ASSIGN(settings, FileSettings::read(properties, providers));
  REGENT_TRY(check_kraft_keys(settings));
  REGENT_ASSIGN(id, configured_broker_id(settings));
  REGENT_ASSIGN(log_dirs, configured_log_dirs(settings, properties.working_directory));

  LoadedConfig loaded;
  loaded.config.id = id;
  loaded.config.log_dirs = log_dirs;
  loaded.config.file = settings.values();
  loaded.config.limits = configured_limits(settings);
  if (settings.has("broker.rack")) loaded.config.rack = settings.text("broker.rack");
  REGENT_TRY(load_listeners(settings, loaded));
  REGENT_TRY(load_store_keys(settings, properties.working_directory, loaded));

  if (!settings.without_effect().empty()) {
    loaded.warnings.push_back(fmt::format("These settings of {} have no effect in Regent: {}",
                                          printable(properties.file_name),
                                          join(settings.without_effect(), ", ")));
  }
  return loaded;
}

}  // namespace

Result<LoadedConfig> load_broker_config(const ServerProperties& properties) {
  ConfigProviders providers(properties.environment);
  Result<LoadedConfig> loaded = load_with_providers(properties, providers);
  if (!loaded)
    return Error{loaded.error().code, providers.with_placeholders(loaded.error().message)};
  for (std::string& warning : loaded->warnings) warning = providers.with_placeholders(warning);
  return loaded;
}

}  // namespace regent
