#pragma once

// The handlers of Kafka's admin APIs; see handlers.h.

#include "cluster/broker/kafka/exchange.h"
#include "cluster/wire/alter_partition_reassignments.h"
#include "cluster/wire/alter_replica_log_dirs.h"
#include "cluster/wire/create_partitions.h"
#include "cluster/wire/create_topics.h"
#include "cluster/wire/delete_topics.h"
#include "cluster/wire/describe_cluster.h"
#include "cluster/wire/describe_log_dirs.h"
#include "cluster/wire/describe_quorum.h"
#include "cluster/wire/describe_topic_partitions.h"
#include "cluster/wire/elect_leaders.h"
#include "cluster/wire/incremental_alter_configs.h"
#include "cluster/wire/list_partition_reassignments.h"
#include "cluster/wire/unregister_broker.h"

namespace regent {

// topic_admin.cpp
void handle(KafkaServices&, Exchange&, const wire::CreateTopicsRequest&);
void handle(KafkaServices&, Exchange&, const wire::CreatePartitionsRequest&);
void handle(KafkaServices&, Exchange&, const wire::DeleteTopicsRequest&);

// alter_configs.cpp
void handle(KafkaServices&, Exchange&, const wire::AlterConfigsRequest&);
void handle(KafkaServices&, Exchange&, const wire::IncrementalAlterConfigsRequest&);

// reassignments.cpp
void handle(KafkaServices&, Exchange&, const wire::AlterPartitionReassignmentsRequest&);
void handle(KafkaServices&, Exchange&, const wire::ListPartitionReassignmentsRequest&);

// log_dirs.cpp
void handle(KafkaServices&, Exchange&, const wire::DescribeLogDirsRequest&);
void handle(KafkaServices&, Exchange&, const wire::AlterReplicaLogDirsRequest&);

void handle(KafkaServices&, Exchange&, const wire::ElectLeadersRequest&);
void handle(KafkaServices&, Exchange&, const wire::UnregisterBrokerRequest&);
void handle(KafkaServices&, Exchange&, const wire::DescribeClusterRequest&);
void handle(KafkaServices&, Exchange&, const wire::DescribeQuorumRequest&);
void handle(KafkaServices&, Exchange&, const wire::DescribeTopicPartitionsRequest&);

}  // namespace regent
