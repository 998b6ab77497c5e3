#pragma once

// The layout that the reader and the writer of stored metadata share.

#include <fmt/core.h>

#include "cluster/base/bytes.h"
#include "cluster/model/metadata.h"

namespace regent::stored {

inline constexpr std::string_view cluster_key = "/cluster/id";
inline constexpr std::string_view brokers_prefix = "/regent/brokers/";
inline constexpr std::string_view topics_prefix = "/brokers/topics/";
inline constexpr std::string_view jobs_prefix = "/regent/jobs/";
inline constexpr std::string_view deleted_prefix = "/regent/deleted/";
inline constexpr std::string_view history_prefix = "/regent/history/";
inline constexpr std::string_view acls_prefix = "/regent/acls/";
inline constexpr std::string_view users_prefix = "/regent/users/";
inline constexpr std::string_view quotas_prefix = "/regent/quotas/";
/// Present only while `regent metadata import` has not finished.
inline constexpr std::string_view import_marker_key = "/regent/import";

// Page sizes that keep each stored value much smaller than a commit.
inline constexpr std::int32_t moves_per_page = 250;
inline constexpr std::int64_t events_per_page = 50;

inline std::string broker_key(BrokerId id) { return fmt::format("{}{}", brokers_prefix, id); }
inline std::string topic_key(std::string_view name) {
  return fmt::format("{}{}", topics_prefix, name);
}
inline std::string partition_key(std::string_view topic, PartitionIndex index) {
  return fmt::format("{}{}/partitions/{}/state", topics_prefix, topic, index);
}
/// Written after its partitions and erased before them, like a topic's key.
inline std::string deleted_key(TopicId id) {
  return fmt::format("{}{}", deleted_prefix, to_string(id));
}
inline std::string deleted_partition_key(TopicId id, PartitionIndex index) {
  return fmt::format("{}/partitions/{}", deleted_key(id), index);
}
inline std::string job_key(JobId id) { return fmt::format("{}{}", jobs_prefix, id); }
/// The key of the page that starts with move number `first`.
inline std::string moves_key(JobId id, std::int32_t first) {
  return fmt::format("{}{}/moves/{}", jobs_prefix, id, first / moves_per_page);
}
inline std::string history_key(std::int64_t page) {
  return fmt::format("{}{:010}", history_prefix, page);
}

/// A key that spells out `parts`, so that different parts never share one. The keys are spread over
/// 256 folders, because ZooKeeper lists a node's children in one reply.
inline std::string spelt_key(std::string_view prefix,
                             std::initializer_list<std::string_view> parts) {
  std::string name;
  for (const std::string_view part : parts) {
    for (const char letter : part) {
      const bool plain =
          letter > ' ' && letter <= '~' && letter != '/' && letter != ',' && letter != '%';
      name += plain ? std::string(1, letter)
                    : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
    }
    name += ',';
  }
  name.pop_back();
  return fmt::format("{}{:02x}/{}", prefix, crc32c(name) % 256, name);
}
inline std::string acl_key(const Acl& acl) {
  return spelt_key(acls_prefix,
                   {name_of(acl.resource_type), name_of(acl.pattern_type), acl.name, acl.principal,
                    acl.host, name_of(acl.operation), name_of(acl.permission)});
}
inline std::string credential_key(const CredentialId& id) {
  return spelt_key(users_prefix, {id.user, name_of(id.mechanism)});
}
inline std::string quota_key(const QuotaEntity& entity) {
  const auto part = [](const std::optional<std::string>& name, bool is_default) {
    return name ? '=' + *name : std::string(is_default ? "default" : "");
  };
  return spelt_key(quotas_prefix, {part(entity.user, entity.default_user),
                                   part(entity.client_id, entity.default_client_id),
                                   part(entity.ip, entity.default_ip)});
}

/// Written after its partitions and erased before them, so it decides whether they exist.
struct TopicValue {
  TopicId topic_id;
  std::int32_t partition_count = 0;
  Overrides overrides;
  REGENT_FIELDS(topic_id, partition_count, overrides)
};

/// Written after its pages of moves and erased before them, so it decides whether they exist.
struct JobValue {
  JobRecord job;
  std::int32_t move_count = 0;
  REGENT_FIELDS(job, move_count)
};

struct MovesValue {
  std::vector<Move> moves;
  REGENT_FIELDS(moves)
};

}  // namespace regent::stored
