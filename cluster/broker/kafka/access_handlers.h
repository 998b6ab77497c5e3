#pragma once

// The handlers of Kafka's APIs for ACLs, SCRAM users and quotas; see handlers.h.

#include "cluster/broker/kafka/exchange.h"
#include "cluster/wire/access_terms.h"

namespace regent {

void handle(KafkaServices&, Exchange&, const wire::DescribeAclsRequest&);
void handle(KafkaServices&, Exchange&, const wire::CreateAclsRequest&);
void handle(KafkaServices&, Exchange&, const wire::DeleteAclsRequest&);
void handle(KafkaServices&, Exchange&, const wire::DescribeUserScramCredentialsRequest&);
void handle(KafkaServices&, Exchange&, const wire::AlterUserScramCredentialsRequest&);
void handle(KafkaServices&, Exchange&, const wire::DescribeClientQuotasRequest&);
void handle(KafkaServices&, Exchange&, const wire::AlterClientQuotasRequest&);

}  // namespace regent
