#pragma once

// The controller's decisions about ACLs, SCRAM users and quotas.

#include "cluster/controller/draft.h"
#include "cluster/model/admin_requests.h"
#include "cluster/model/authorizer.h"

namespace regent {

inline constexpr std::string_view authorizer_class_key = "authorizer.class.name";

/// None if the cluster has no authorizer. Where brokers' files disagree the stricter one holds for
/// all, so that no broker is a way round the ACLs. A broker that is down counts too.
std::optional<AuthorizerSettings> authorizer_of(const Metadata& metadata);
/// What one broker's file asks for.
bool asks_for_authorizer(const ConfigMap& file);

// What Regent can store, beyond what Kafka checks. Errors are invalid_input.
Status check_storable(const Acl& acl);
Status check_storable(const CredentialInfo& credential);
Status check_storable(const QuotaChange& change);

AclList listing(const Metadata& metadata, const ListAcls& request);
UserList listing(const Metadata& metadata, const ListUsers& request);
QuotaList listing(const Metadata& metadata, const ListQuotas& request);

template <class Request>
  requires requires(const Metadata& metadata, const Request& request) {
    listing(metadata, request);
  }
Result<typename Request::Reply> decide(Draft& draft, const Request& request, const Principal&) {
  return listing(draft.metadata(), request);
}

Result<AclsAltered> decide(Draft& draft, const AlterAcls& request, const Principal& by);
Result<QuotaList> decide(Draft& draft, const AlterQuotas& request, const Principal& by);
/// `hash` is stored_credential(), which needs the crypto library.
Result<UserList> decide(Draft& draft, const AlterUsers& request, const Principal& by,
                        Result<StoredCredential> (*hash)(const SaltedCredential&));

/// The answer to an access request that must not be sent, because the controller may be of a
/// release that would end the session over it. None for a request that can be sent.
std::optional<Result<AdminReply>> answer_below_level(const Metadata& metadata,
                                                     const AdminRequest& request);

}  // namespace regent
