#include "cli/local/local.h"
#include "cli/local/servers.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

struct LocalBrokerView {
  BrokerId id{};
  std::optional<std::int32_t> pid;
  // These four are unknown while its file does not load.
  std::optional<std::string> address;
  std::optional<std::string> admin_url;
  std::optional<std::string> log_dir;
  std::optional<std::string> rack;
  std::string properties_file;
  std::string log_file;
  REGENT_FIELDS(id, pid, address, admin_url, log_dir, rack, properties_file, log_file)
};

struct LocalZooKeeperView {
  std::string address;
  std::optional<std::int32_t> pid;
  REGENT_FIELDS(address, pid)
};

struct LocalClusterView {
  std::string cluster_id;
  std::string bootstrap_server;
  std::string dir;
  std::string metadata;
  bool rehearsal = false;
  std::optional<LocalZooKeeperView> zookeeper;
  std::vector<LocalBrokerView> brokers;
  REGENT_FIELDS(cluster_id, bootstrap_server, dir, metadata, rehearsal, zookeeper, brokers)
};

LocalClusterView view_of(Context& context, const LocalCluster& cluster) {
  LocalClusterView view{cluster.record.cluster_id, cluster.bootstrap_servers(), cluster.dir(),
                        cluster.record.metadata, cluster.is_rehearsal()};
  if (cluster.uses_zookeeper()) {
    view.zookeeper = {to_string(Endpoint{local_host, cluster.record.zookeeper_port})};
    if (const auto process = zookeeper_process(cluster)) view.zookeeper->pid = process->pid();
  }
  const std::map<BrokerId, LocalProcess> running = cluster.processes();
  for (const BrokerId id : cluster.brokers()) {
    LocalBrokerView& broker =
        view.brokers.emplace_back(LocalBrokerView{.id = id,
                                                  .properties_file = cluster.properties_file(id),
                                                  .log_file = cluster.log_file(id)});
    if (running.contains(id)) broker.pid = running.at(id).pid();
    const Result<BrokerConfig> config = cluster.config(id);
    if (!config) {
      context.warn(config.error().message);
      continue;
    }
    broker.address = to_string(config->listener);
    broker.admin_url = config->admin_url;
    broker.log_dir = config->log_dirs.front();
    broker.rack = config->rack;
  }
  return view;
}

std::string pid_or_down(std::optional<std::int32_t> pid) {
  return pid ? std::to_string(*pid) : "down";
}

}  // namespace

void show_local_cluster(Context& context, const LocalCluster& cluster) {
  const LocalClusterView view = view_of(context, cluster);
  if (context.json()) return context.print_json(as_json(view));
  context.print("{} {} in {}, on the {} store", view.rehearsal ? "Rehearsal" : "Cluster",
                printable(view.cluster_id), cluster.shown_dir(),
                view.zookeeper ? "ZooKeeper" : printable(view.metadata));
  Rows rows{{"BROKER", "PID", "ADDRESS", "ADMIN API", "RACK"}};
  for (const LocalBrokerView& broker : view.brokers) {
    rows.push_back({std::to_string(raw(broker.id)), pid_or_down(broker.pid),
                    broker.address.value_or("?"), broker.admin_url.value_or("?"),
                    broker.rack.value_or("-")});
  }
  if (view.zookeeper) {
    rows.push_back(
        {"zookeeper", pid_or_down(view.zookeeper->pid), view.zookeeper->address, "-", "-"});
  }
  context.write(format_table(rows, "  "));
}

Result<ExitCode> run_local_status(Context& context) {
  REGENT_ASSIGN(cluster, open_local_cluster(context));
  show_local_cluster(context, cluster);
  return ExitCode::ok;
}

}  // namespace regent
