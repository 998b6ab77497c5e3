#pragma once

// ACLs, SCRAM mechanisms and quota entities, between the model and Kafka's messages. Reading fails
// as invalid_input for a code or a type that is unknown or out of place.

#include "cluster/model/access_requests.h"
#include "cluster/wire/alter_acls.h"
#include "cluster/wire/client_quotas.h"
#include "cluster/wire/user_scram_credentials.h"

namespace regent::wire {

AclBinding to_wire(const Acl& acl);
Result<Acl> from_wire(const AclBinding& binding);

AclBindingFilter to_wire(const AclFilter& filter);
Result<AclFilter> from_wire(const AclBindingFilter& filter);

/// Groups sorted ACLs by their pattern.
std::vector<DescribeAclsResponse::Resource> to_wire(const std::vector<Acl>& acls);
Result<AclSet> from_wire(const std::vector<DescribeAclsResponse::Resource>& resources);

ScramCode to_wire(ScramMechanism mechanism);
Result<ScramMechanism> from_wire(ScramCode code);

std::vector<EntityPart> to_wire(const QuotaEntity& entity);
Result<QuotaEntity> from_wire(const std::vector<EntityPart>& parts);

}  // namespace regent::wire
