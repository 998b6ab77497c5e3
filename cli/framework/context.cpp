#include "cli/framework/context.h"

#include "admin/rules/rules.h"
#include "admin/snapshot/capabilities.h"
#include "admin/snapshot/views.h"
#include "admin/snapshot_json/snapshot_json.h"
#include "cli/framework/connection.h"
#include "cli/framework/format.h"
#include "cluster/base/text.h"
#include "cluster/sys/saved_text.h"

namespace regent {
namespace {

std::string bootstrap_words(const std::vector<Endpoint>& servers) {
  std::vector<std::string> addresses;
  addresses.reserve(servers.size());
  for (const Endpoint& server : servers) addresses.push_back(printable(to_string(server)));
  return servers.empty() ? "" : "--bootstrap-server " + shell_word(join(addresses, ","));
}

}  // namespace

Context::Context(Arguments arguments, const StandIn* stand_in)
    : arguments_(std::move(arguments)), stand_in_(stand_in) {}

Result<Backend*> Context::backend() {
  if (offline()) {
    return fail(ErrorCode::invalid_usage,
                "this needs a live cluster: --snapshot is only for reading and planning");
  }
  if (backend_ == nullptr) {
    REGENT_ASSIGN(options, connect_options(arguments_));
    if (connect_limit_ && !timeout()) options.connect_timeout = *connect_limit_;
    options.read_only = dry_run();
    options.warn = [this](std::string_view message) { warn(message); };
    REGENT_ASSIGN(connected, connect_to_cluster(options));
    REGENT_TRY(check_sources_agree(arguments_, options, connected->identity().cluster_id));
    backend_ = std::move(connected);
  }
  return backend_.get();
}

Result<const Snapshot*> Context::saved_snapshot() {
  if (!saved_) {
    const std::string path = *arguments_[flags::snapshot];
    REGENT_ASSIGN(text, read_saved_text(path));
    REGENT_ASSIGN(read, snapshot_from_saved(text, saved_file_name(path)));
    // $REGENT_CLUSTER_ID keeps a script from reaching other clusters, not from reading their files.
    const auto expected = arguments_[flags::expect_cluster_id];
    const std::string& id = read.metadata.cluster.id;
    if (expected && *expected != id) {
      return fail(ErrorCode::wrong_cluster, "{} is a snapshot of {}, not of cluster {}",
                  saved_file_name(path),
                  id.empty() ? "no named cluster" : "cluster " + printable(id),
                  printable(*expected));
    }
    if (const auto caveat = rules_of(read)->caveat()) warn(*caveat);
    saved_ = std::move(read);
  }
  return &*saved_;
}

Result<Snapshot> Context::snapshot(const SnapshotRequest& request) {
  if (offline()) {
    REGENT_ASSIGN(saved, saved_snapshot());
    return request.topic ? narrowed_to(*saved, *request.topic) : *saved;
  }
  REGENT_ASSIGN(cluster, backend());
  return cluster->snapshot(request);
}

Status Context::require(Capability capability) {
  if (offline()) {
    REGENT_ASSIGN(saved, saved_snapshot());
    return saved->capabilities.contains(capability) ? Status() : lacking(capability);
  }
  REGENT_ASSIGN(cluster, backend());
  return cluster->can(capability) ? Status() : lacking(capability);
}

std::string Context::cluster_words() const {
  if (offline()) {
    if (!saved_) return {};
    std::vector<Endpoint> servers;
    for (const auto& [id, broker] : saved_->metadata.brokers) {
      if (broker.is_up() && broker.endpoint.port != 0) servers.push_back(broker.endpoint);
    }
    return bootstrap_words(servers);
  }
  const Result<ConnectOptions> options = connect_options(arguments_);
  if (!options) return {};
  std::string words = options->admin_urls.empty()
                          ? bootstrap_words(options->bootstrap_servers)
                          : "--admin-url " + shell_word(printable(join(options->admin_urls, ",")));
  if (const auto file = arguments_[flags::command_config]) {
    words += " --command-config " + shell_word(printable(*file));
  }
  return words;
}

}  // namespace regent
