#pragma once

#include <string>
#include <string_view>

#include "admin/snapshot/snapshot.h"

namespace regent {

/// `--name value`, written so that a shell and the option parser both take the value as it is.
std::string flag(std::string_view name, std::string_view value);
std::string flag(std::string_view name, BrokerId broker);

/// Writes commands to paste. Each names the cluster, so that it cannot act on another.
class CommandWriter {
 public:
  /// `connection` is the flags by which the user reached the cluster. If it is empty, the
  /// commands name the brokers that the snapshot has as up and reachable.
  explicit CommandWriter(const Snapshot& snapshot, std::string connection = {});

  /// "regent WORDS --bootstrap-server ... --expect-cluster-id ..."
  std::string regent(std::string_view words) const;
  /// A command that plans with `reassign --generate GOAL`, executes the plan and waits for it.
  std::string reassign(std::string_view goal) const;
  /// Sets `setting` ("key=value") on a topic.
  std::string set_topic_config(std::string_view topic, std::string_view setting) const;
  /// Shortens a chain of these commands, so that it spells the addresses out only once:
  /// (on_cluster() { regent "$@" --bootstrap-server ...; }; on_cluster A && on_cluster B)
  /// A step that is copied alone then fails, rather than act on the default cluster.
  std::string shortened(const std::string& chain) const;

 private:
  std::string cluster_flags_;
};

}  // namespace regent
