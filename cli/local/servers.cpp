#include "cli/local/servers.h"

#include <algorithm>
#include <csignal>
#include <deque>
#include <fstream>

#include "admin/backend/polling.h"
#include "cli/framework/format.h"

namespace regent {
namespace {

/// A killed process ends at once, unless it is waiting for a disk.
constexpr Duration kill_timeout = 30s;
/// Longer than a broker's controlled shutdown takes by default.
constexpr Duration undo_timeout = 10s;
/// A short --timeout does not apply here, since failing would stop brokers that are only slow.
constexpr Duration process_start_timeout = 60s;
constexpr std::size_t log_lines_quoted = 5;

std::string end_of_log(const StartingServer& server) {
  std::ifstream log(server.log);
  log.seekg(static_cast<std::streamoff>(server.log_start));
  std::deque<std::string> lines;
  for (std::string line; std::getline(log, line);) {
    if (line.starts_with("\tat ")) continue;  // A Java stack trace would crowd out its cause.
    if (lines.size() == log_lines_quoted) lines.pop_front();
    lines.push_back("\n  " + printable(line));
  }
  if (lines.empty()) return "";
  return fmt::format(". The end of {}:{}", printable(server.log.string()),
                     join({lines.begin(), lines.end()}, ""));
}

bool end_or_kill(const std::vector<LocalProcess>& processes, int signal, Duration timeout) {
  if (end_processes(processes, signal, timeout)) return true;
  end_processes(processes, SIGKILL, kill_timeout);
  return false;
}

std::function<bool()> readiness_of(const BrokerConfig& config) {
  return [config] { return broker_is_ready(config); };
}

constexpr const char* zookeeper_jar = "/usr/share/java/zookeeper.jar";
/// Without it ZooKeeper logs nothing.
constexpr const char* zookeeper_logging_jar = "/usr/share/java/slf4j-simple.jar";

std::string zookeeper_config_file(const LocalCluster& cluster) {
  return cluster.zookeeper_folder() / "zoo.cfg";
}

Error zookeeper_missing(std::string_view problem) {
  return fail(
      ErrorCode::failed,
      "{}; a private ZooKeeper needs: apt-get install libzookeeper-java default-jre-headless",
      problem);
}

}  // namespace

Result<StartingServer> launch_server(std::string name, const std::vector<std::string>& words,
                                     const std::filesystem::path& working_directory,
                                     const std::filesystem::path& log,
                                     std::function<bool()> is_ready) {
  std::error_code missing;
  const std::uintmax_t size = std::filesystem::file_size(log, missing);
  REGENT_ASSIGN(process, LocalProcess::spawn(words, working_directory, log));
  return StartingServer{std::move(name), process, std::move(is_ready), log, missing ? 0 : size};
}

Status wait_until_ready(std::vector<StartingServer> servers, Duration timeout) {
  Status waited =
      poll_until(real_clock(), {.timeout = timeout, .interval = 30ms}, [&]() -> Result<bool> {
        while (!servers.empty() && servers.back().is_ready() && servers.back().process.running()) {
          servers.pop_back();
        }
        for (const StartingServer& server : servers) {
          if (server.process.running()) continue;
          return fail(ErrorCode::failed, "{} exited while starting{}", server.name,
                      end_of_log(server));
        }
        return servers.empty();
      });
  if (waited || waited.error().code != ErrorCode::timed_out) return waited;
  return fail(ErrorCode::timed_out, "{} was not ready within {}{}", servers.back().name,
              format_duration(timeout), end_of_log(servers.back()));
}

Launch::~Launch() { end_or_kill(launched_, SIGTERM, undo_timeout); }

Status Launch::start(const BrokerList& brokers) {
  PortPicker ports = port_picker_for(cluster_);
  if (cluster_.uses_zookeeper() && !zookeeper_process(cluster_)) REGENT_TRY(start_zookeeper(ports));
  const std::map<BrokerId, LocalProcess> running = cluster_.processes();
  for (const BrokerId id : brokers) {
    REGENT_ASSIGN(config, cluster_.config(id));
    const auto found = running.find(id);
    // One that is on its way out, after `regent shutdown` say, is started again once it has gone.
    const auto settled = [&]() -> Result<bool> {
      return !found->second.running() || broker_is_ready(config);
    };
    if (found != running.end() &&
        !poll_until(real_clock(), {.timeout = timeout_, .interval = 30ms}, settled)) {
      return fail(ErrorCode::timed_out,
                  "broker {} is running as process {} but is not registered; see {}", id,
                  found->second.pid(), printable(cluster_.log_file(id).string()));
    }
    if (found == running.end() || !found->second.running()) REGENT_TRY(start_broker(id, ports));
  }
  // Until a broker has published its id, another command would take it for down and start it again.
  return poll_until(real_clock(), {process_start_timeout, "the brokers to start", 10ms},
                    [&]() -> Result<bool> {
                      return std::ranges::all_of(brokers_, [](const StartingServer& broker) {
                        return read_card(broker.process.pid()) || !broker.process.running();
                      });
                    });
}

Status Launch::start_zookeeper(PortPicker& ports) {
  std::uint16_t& port = cluster_.record.zookeeper_port;
  if (!port_is_free(port)) {
    if (!cluster_.processes().empty()) {
      return fail(ErrorCode::in_use,
                  "ZooKeeper's port {} is in use; run: regent local down --dir {}", port,
                  cluster_.shown_dir());
    }
    REGENT_ASSIGN(picked, ports.pick());
    port = picked;
    const ConfigMap connect{{"zookeeper.connect", to_string(Endpoint{local_host, port})}};
    REGENT_TRY(cluster_.edit_brokers(cluster_.brokers(), connect));
    REGENT_TRY(cluster_.write_record());
  }
  REGENT_ASSIGN(server, launch_zookeeper(cluster_));
  launched_.push_back(server.process);
  return wait_until_ready({server}, timeout_);
}

Status Launch::start_broker(BrokerId id, PortPicker& ports) {
  REGENT_ASSIGN(program, broker_program());
  REGENT_ASSIGN(config, cluster_.config(id));
  if (config.admin_listener.host == local_host && !port_is_free(config.admin_listener.port)) {
    REGENT_ASSIGN(picked, ports.pick());
    config.admin_listener.port = picked;
    REGENT_TRY(
        cluster_.edit_brokers({id}, {{"regent.admin.listener", to_string(config.admin_listener)}}));
  }
  REGENT_ASSIGN(
      server,
      launch_server(fmt::format("broker {}", id), {program, cluster_.properties_file(id)},
                    cluster_.broker_folder(id), cluster_.log_file(id), readiness_of(config)));
  launched_.push_back(server.process);
  brokers_.push_back(std::move(server));
  return {};
}

Status wait_until_registered(const LocalCluster& cluster, const BrokerList& brokers,
                             Duration timeout) {
  const std::map<BrokerId, LocalProcess> running = cluster.processes();
  std::vector<StartingServer> servers;
  for (const BrokerId id : brokers) {
    REGENT_ASSIGN(config, cluster.config(id));
    if (!running.contains(id)) return fail(ErrorCode::failed, "broker {} has exited", id);
    servers.push_back(
        {fmt::format("broker {}", id), running.at(id), readiness_of(config), cluster.log_file(id)});
  }
  return wait_until_ready(std::move(servers), timeout);
}

PortPicker port_picker_for(const LocalCluster& cluster) {
  PortPicker ports(cluster.record.base_port);
  ports.avoid(cluster.record.zookeeper_port);
  for (const BrokerId id : cluster.brokers()) {
    if (const auto config = cluster.config(id)) ports.avoid(config->admin_listener.port);
  }
  return ports;
}

bool stop_local_cluster(const LocalCluster& cluster, int signal, Duration timeout) {
  std::vector<LocalProcess> brokers;
  for (const auto& entry : cluster.processes()) brokers.push_back(entry.second);
  const bool graceful = end_or_kill(brokers, signal, timeout);
  const std::optional<LocalProcess> zookeeper = zookeeper_process(cluster);
  return (!zookeeper || end_or_kill({*zookeeper}, signal, timeout)) && graceful;
}

std::optional<LocalProcess> zookeeper_process(const LocalCluster& cluster) {
  for (const LocalProcess& process : processes_named("java")) {
    const std::vector<std::string> words = process.command_line();
    if (!words.empty() && words.back() == zookeeper_config_file(cluster)) return process;
  }
  return std::nullopt;
}

Result<StartingServer> launch_zookeeper(const LocalCluster& cluster) {
  std::error_code ignored;
  if (!std::filesystem::exists(zookeeper_jar, ignored)) {
    return zookeeper_missing(fmt::format("{} is missing", zookeeper_jar));
  }
  const std::uint16_t port = cluster.record.zookeeper_port;
  // A short tick makes sessions expire on time; their length is then capped unless it is raised.
  REGENT_TRY(write_local_file(zookeeper_config_file(cluster),
                              fmt::format("dataDir=./data\nclientPortAddress={}\nclientPort={}\n"
                                          "admin.enableServer=false\ntickTime=100\n"
                                          "maxSessionTimeout=60000\nmaxClientCnxns=0\n",
                                          local_host, port)));
  const std::vector<std::string> words{"java",
                                       "-Xmx512m",
                                       "-XX:+UseSerialGC",
                                       "-XX:TieredStopAtLevel=1",
                                       "-XX:-UsePerfData",
                                       "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                                       "-cp",
                                       fmt::format("{}:{}", zookeeper_jar, zookeeper_logging_jar),
                                       "org.apache.zookeeper.server.ZooKeeperServerMain",
                                       zookeeper_config_file(cluster)};
  Result<StartingServer> server = launch_server("ZooKeeper", words, cluster.zookeeper_folder(),
                                                cluster.zookeeper_folder() / "zookeeper.log",
                                                [port] { return zookeeper_is_ready(port); });
  return server ? std::move(server) : zookeeper_missing(server.error().message);
}

}  // namespace regent
