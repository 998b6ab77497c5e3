#include "admin/diagnose/command_writer.h"

#include <fmt/core.h>

#include "cluster/base/readable.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

std::string connection_to(const Snapshot& snapshot) {
  // Name several brokers, so that one is likely to be up when the command is pasted.
  constexpr std::size_t most_addresses = 3;
  std::vector<std::string> addresses;
  for (const auto& [id, broker] : snapshot.metadata.brokers) {
    if (!broker.is_up() || broker.endpoint.port == 0 || contains(snapshot.unreachable, id))
      continue;
    if (addresses.size() < most_addresses) addresses.push_back(to_string(broker.endpoint));
  }
  return addresses.empty() ? "" : flag("--bootstrap-server", join(addresses, ","));
}

}  // namespace

std::string flag(std::string_view name, std::string_view value) {
  return fmt::format("{}{}{}", name, value.starts_with('-') ? '=' : ' ', shell_word(value));
}

std::string flag(std::string_view name, BrokerId broker) {
  return flag(name, std::to_string(raw(broker)));
}

CommandWriter::CommandWriter(const Snapshot& snapshot, std::string connection) {
  if (connection.empty()) connection = connection_to(snapshot);
  if (!connection.empty()) cluster_flags_ = " " + connection;
  const std::string& id = snapshot.metadata.cluster.id;
  // A context refuses other clusters by itself.
  if (!id.empty() && !connection.starts_with("--context "))
    cluster_flags_ += " " + flag("--expect-cluster-id", id);
  // A command that named no cluster would act on whichever is the default.
  if (cluster_flags_.empty()) cluster_flags_ = " --bootstrap-server HOST:PORT";
}

std::string CommandWriter::regent(std::string_view words) const {
  return fmt::format("regent {}{}", words, cluster_flags_);
}

std::string CommandWriter::reassign(std::string_view goal) const {
  return regent(fmt::format("reassign --generate {} --execute --additional --wait", goal));
}

std::string CommandWriter::set_topic_config(std::string_view topic,
                                            std::string_view setting) const {
  return regent(
      fmt::format("configs --alter {} {}", flag("--topic", topic), flag("--add-config", setting)));
}

std::string CommandWriter::shortened(const std::string& chain) const {
  if (cluster_flags_.starts_with(" --context ")) return chain;
  constexpr std::string_view program = "regent";
  std::string steps;
  std::optional<std::size_t> step_start;
  int replaced = 0;
  bool quoted = false;
  for (std::string_view rest = chain; !rest.empty();) {
    if (!quoted && step_start && rest.starts_with(cluster_flags_)) {
      steps.replace(*step_start, program.size(), "on_cluster");
      step_start.reset();
      ++replaced;
      rest.remove_prefix(cluster_flags_.size());
      continue;
    }
    if (!quoted && rest.starts_with(program) &&
        (steps.empty() || steps.ends_with("&& ") || steps.ends_with("| "))) {
      step_start = steps.size();
    }
    // Names from the cluster are quoted by shell_word(), and must stay as they are.
    if (rest.front() == '\'') quoted = !quoted;
    const std::string_view piece = rest.substr(0, !quoted && rest.front() == '\\' ? 2 : 1);
    steps += piece;
    rest.remove_prefix(piece.size());
  }
  if (replaced < 2) return chain;
  return fmt::format("(on_cluster() {{ regent \"$@\"{}; }}; {})", cluster_flags_, steps);
}

}  // namespace regent
