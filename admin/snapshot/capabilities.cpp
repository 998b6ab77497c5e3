#include "admin/snapshot/capabilities.h"

#include "cluster/base/text.h"

namespace regent {
namespace {

std::set<Capability> capabilities_listed(std::string_view list) {
  const std::vector<std::string_view> names = split(list, ',');
  return capabilities_named({names.begin(), names.end()});
}

std::string_view ability(Capability capability) {
  switch (capability) {
    case Capability::history:
      return "tell its history";
    case Capability::logs:
      return "show a broker's log remotely";
    case Capability::remote_shutdown:
      return "stop a broker remotely";
    case Capability::drain:
      return "keep leadership off a broker";
    case Capability::timed_configs:
      return "switch a setting off by itself";
    case Capability::choose_unclean_winner:
      return "let you choose the winner of an unclean election";
    case Capability::reset_empty:
      return "start one partition again empty";
    case Capability::jobs:
      return "run a reassignment as a job of its own";
    case Capability::undelete:
      return "bring back a deleted topic";
  }
  return "do that";
}

/// What the user can do instead on a cluster that lacks the capability.
std::string_view substitute(Capability capability) {
  switch (capability) {
    case Capability::history:
    case Capability::logs:
      return "Read the log files on the brokers and controllers";
    case Capability::remote_shutdown:
      return "Check with `regent shutdown --dry-run`, then stop the broker on its machine";
    case Capability::drain:
      return "`regent decommission` moves its replicas off";
    case Capability::timed_configs:
      return "Use --forever, and `regent unclean off` afterwards; or go through `regent serve "
             "--allow-changes`";
    case Capability::choose_unclean_winner:
      return "Without --broker, --dry-run shows who would win";
    case Capability::reset_empty:
      return "Start an empty broker under a replica's id, then hold an unclean election";
    case Capability::jobs:
      return "Name the plan by its file; --wait runs it in batches, and --save-rollback keeps the "
             "plan that undoes it. Or go through `regent serve --allow-changes`";
    case Capability::undelete:
      return "Create the topic again, and refill it from a backup or a mirror";
  }
  return "";
}

}  // namespace

std::set<Capability> all_capabilities() { return capabilities_listed(enum_names(Capability{})); }

std::set<Capability> capabilities_named(const std::vector<std::string>& names) {
  std::set<Capability> named;
  for (const std::string& name : names) {
    if (const auto capability = enum_named<Capability>(trim(name))) named.insert(*capability);
  }
  return named;
}

std::set<Capability> offered_capabilities(const ConfigMap& file) {
  const auto limit = file.find("regent.capabilities");
  return limit == file.end() ? all_capabilities() : capabilities_listed(limit->second);
}

std::optional<Capability> capability_for(const AdminRequest& request) {
  if (const auto* alter = std::get_if<AlterConfigs>(&request)) {
    if (alter->expires_after_ms) return Capability::timed_configs;
  } else if (const auto* elect = std::get_if<ElectLeaders>(&request)) {
    if (elect->reset_empty) return Capability::reset_empty;
    if (elect->broker) return Capability::choose_unclean_winner;
  } else if (const auto* stop = std::get_if<StopBrokers>(&request)) {
    // The safety check alone can be made on any cluster.
    if (!stop->dry_run) return Capability::remote_shutdown;
  } else if (std::holds_alternative<DrainBroker>(request)) {
    return Capability::drain;
  } else if (std::holds_alternative<UndeleteTopic>(request)) {
    return Capability::undelete;
  }
  return std::nullopt;
}

Error lacking(Capability capability) {
  return fail(ErrorCode::unsupported, "this cluster cannot {}. {}", ability(capability),
              substitute(capability));
}

std::string describe_withheld(Withheld part) {
  const auto sentence = [](std::string_view operation, std::string_view unknown) {
    return fmt::format("this client lacks {}, so {} unknown", operation, unknown);
  };
  switch (part) {
    case Withheld::topic_configs:
      return sentence("Describe or DescribeConfigs on some topics",
                      "their min ISR and configs are");
    case Withheld::broker_configs:
      return sentence("DescribeConfigs on the cluster", "the brokers' configs are");
    case Withheld::log_dirs:
      return sentence("Describe on the cluster", "sizes, log ends and disks are");
    case Withheld::reassignments:
      return sentence("Describe on the cluster", "the moves in progress are");
    case Withheld::quorum:
      break;
  }
  return sentence("Describe on the cluster", "the controllers are");
}

Status require_known(const Snapshot& snapshot, Withheld part) {
  if (!snapshot.withheld.contains(part)) return {};
  return fail(ErrorCode::not_authorized, "permission denied: {}, and this depends on them",
              describe_withheld(part));
}

}  // namespace regent
