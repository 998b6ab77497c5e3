#pragma once

// One handler per Kafka API, each in the file of its name. A handler finishes the exchange, now
// or through what it leaves in Exchange::pending.

#include "cluster/broker/kafka/exchange.h"
#include "cluster/wire/delete_records.h"
#include "cluster/wire/describe_configs.h"
#include "cluster/wire/fetch.h"
#include "cluster/wire/find_coordinator.h"
#include "cluster/wire/init_producer_id.h"
#include "cluster/wire/list_offsets.h"
#include "cluster/wire/metadata.h"
#include "cluster/wire/offset_for_leader_epoch.h"
#include "cluster/wire/produce.h"
#include "cluster/wire/sasl.h"

namespace regent {

void handle(KafkaServices&, Exchange&, const wire::ProduceRequest&);
void handle(KafkaServices&, Exchange&, const wire::FetchRequest&);
void handle(KafkaServices&, Exchange&, const wire::ListOffsetsRequest&);
void handle(KafkaServices&, Exchange&, const wire::OffsetForLeaderEpochRequest&);
void handle(KafkaServices&, Exchange&, const wire::DeleteRecordsRequest&);
void handle(KafkaServices&, Exchange&, const wire::MetadataRequest&);
void handle(KafkaServices&, Exchange&, const wire::DescribeConfigsRequest&);
void handle(KafkaServices&, Exchange&, const wire::InitProducerIdRequest&);
void handle(KafkaServices&, Exchange&, const wire::FindCoordinatorRequest&);
// In login.cpp: these come only from a client that is not in the middle of a login.
void handle(KafkaServices&, Exchange&, const wire::SaslHandshakeRequest&);
void handle(KafkaServices&, Exchange&, const wire::SaslAuthenticateRequest&);

}  // namespace regent
