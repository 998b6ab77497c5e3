#include <algorithm>
#include <array>

#include "cli/local/actions.h"
#include "cluster/base/text.h"
#include "cluster/config/config_keys.h"
#include "cluster/config/files/security_keys.h"

namespace regent {
namespace {

/// They keep a local cluster on loopback and inside its folder.
constexpr std::array<std::string_view, 11> keys_local_sets{"broker.id",
                                                           "listeners",
                                                           "log.dirs",
                                                           "zookeeper.connect",
                                                           "regent.admin.url",
                                                           "regent.admin.listener",
                                                           "regent.metadata.dir",
                                                           "regent.local.dir",
                                                           "regent.rehearsal.dir",
                                                           "controller.quorum.voters",
                                                           "metadata.log.dir"};

}  // namespace

Result<LocalCluster> open_local_cluster(const Context& context) {
  REGENT_ASSIGN(cluster, LocalCluster::at(context.args()[local_flags::dir]));
  REGENT_TRY(cluster.read_record());
  if (cluster.record.cluster_id.empty()) {
    return fail(ErrorCode::not_found,
                "the cluster in {} has not finished starting; wait, or run regent local up again",
                cluster.shown_dir());
  }
  const std::optional<std::string> expected = context.args()[flags::expect_cluster_id];
  if (expected && *expected != cluster.record.cluster_id) {
    return fail(ErrorCode::wrong_cluster, "the cluster in {} is {}, not {}", cluster.shown_dir(),
                printable(cluster.record.cluster_id), printable(*expected));
  }
  return std::move(cluster);
}

Result<ConfigMap> local_settings(Context& context) {
  ConfigMap settings;
  for (const std::string& item : context.args()[local_flags::set]) {
    const std::size_t equals = item.find('=');
    const std::string name(trim(std::string_view(item).substr(0, equals)));
    if (equals == std::string::npos || name.empty()) {
      return fail(ErrorCode::invalid_usage, "--set takes key=value, not '{}'", printable(item));
    }
    REGENT_TRY(check_not_secret("--set", name));
    const std::string value = item.substr(equals + 1);
    settings[name] = value;
    const ConfigKey* key = find_broker_key(name);
    if (key == nullptr || !key->effective) {
      const auto likely = key == nullptr ? likely_key(name, false) : std::nullopt;
      context.warn(fmt::format("{} has no effect in Regent{}", printable(name),
                               likely ? fmt::format("; did you mean {}?", *likely) : ""));
    }
    if (key == nullptr) continue;
    if (std::ranges::count(keys_local_sets, key->name) > 0) {
      return fail(ErrorCode::invalid_usage, "--set cannot change {}: regent local chooses it",
                  name);
    }
    REGENT_ASSIGN(canonical, canonical_value(*key, name, value));
    settings[name] = canonical;
  }
  return settings;
}

}  // namespace regent
