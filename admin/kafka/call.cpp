#include "admin/kafka/call.h"

namespace regent {

bool only_reads(wire::ApiKey key) {
  using enum wire::ApiKey;
  switch (key) {
    case api_versions:
    case consumer_group_describe:
    case describe_acls:
    case describe_client_quotas:
    case describe_cluster:
    case describe_configs:
    case describe_groups:
    case describe_log_dirs:
    case describe_producers:
    case describe_quorum:
    case describe_share_group_offsets:
    case describe_topic_partitions:
    case describe_transactions:
    case describe_user_scram_credentials:
    case fetch:
    case find_coordinator:
    case list_groups:
    case list_offsets:
    case list_partition_reassignments:
    case list_transactions:
    case offset_fetch:
    case offset_for_leader_epoch:
    case share_group_describe:
    case streams_group_describe:
      return true;
    default:
      return false;
  }
}

}  // namespace regent
