#include "cli/local/servers.h"

namespace regent {
namespace {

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
