#pragma once

// What reading and changing ACLs, users and quotas share. Not for use outside this folder.

#include "admin/backend/kafka/session.h"
#include "cluster/wire/client_quotas.h"
#include "cluster/wire/user_scram_credentials.h"

namespace regent {

/// None if the cluster has no authorizer.
Result<std::optional<AclSet>> read_kafka_acls(KafkaClient& client, const AclFilter& filter);
/// Whether some of these ACLs name a range of addresses, which this release would never match.
Result<bool> ignores_ranges_in(KafkaSession& session, const std::vector<Acl>& acls);

/// It has an empty list, and not null: Kafka fails while refusing a null one, and never answers.
inline wire::DescribeUserScramCredentialsRequest question_about_all_users() {
  return {std::vector<wire::DescribeUserScramCredentialsRequest::User>()};
}

Result<UserList> users_in(const wire::DescribeUserScramCredentialsResponse& response);
Result<QuotaMap> quotas_in(const wire::DescribeClientQuotasResponse& response);

/// For a dry run. Fails as not_authorized if the cluster says that this client lacks the operation.
Status check_cluster_permission(KafkaClient& client, AclOperation operation,
                                std::string_view action);

}  // namespace regent
