#include "cli/maintenance/roll_connection.h"

#include "cli/framework/connection.h"

namespace regent {

SavedAddresses way_back_to(const Context& context, const Metadata& metadata) {
  SavedAddresses way{.named = context.cluster_words()};
  for (const auto& [id, broker] : metadata.brokers) {
    if (context.args().has("--admin-url")) {
      way.admin_urls.push_back(broker.admin_url);
    } else if (broker.endpoint.port != 0) {
      way.bootstrap_servers.push_back(broker.endpoint);
    }
  }
  return way;
}

Result<std::unique_ptr<Backend>> connect_for_roll(Context& context) {
  REGENT_ASSIGN(options, connect_options(context.args()));
  options.read_only = context.dry_run();
  options.warn = [&context](std::string_view message) { context.warn(message); };
  Result<std::unique_ptr<Backend>> direct = connect_to_cluster(options);
  if (direct) {
    REGENT_TRY(check_sources_agree(context.args(), options, (*direct)->identity().cluster_id));
  }
  if (direct || direct.error().code != ErrorCode::unreachable) return direct;
  const auto earlier =
      find_interrupted_roll(context.args().text("--state"), context.cluster_words());
  if (!earlier) return direct;
  if (!options.expected_cluster_id.empty() && options.expected_cluster_id != earlier->cluster_id) {
    return direct;
  }
  context.note("Nothing answers at that address; trying the other brokers of the stopped roll.");
  options.bootstrap_servers = earlier->way_back.bootstrap_servers;
  options.admin_urls = earlier->way_back.admin_urls;
  options.expected_cluster_id = earlier->cluster_id;
  return connect_to_cluster(options);
}

}  // namespace regent
