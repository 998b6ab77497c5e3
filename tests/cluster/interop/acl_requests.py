"""Every request that Regent serves, in forms that leave both clusters as they were."""

from harness.wire import one_record

TOPICS = ["a", "ab", "abc", "b"]
MISSING_TOPICS = ["ab-none", "c"]
GROUPS = ["a", "ab", "b"]
MISSING_GROUPS = ["ab-none", "c"]
WAIT = 30_000
TOPIC, BROKER, GROUP = 2, 4, 32
UNKNOWN_ID = b"\7" * 16
USER_ACL = {"ResourceType": 7, "Operation": 13, "PermissionType": 3}


def doomed_topics(turn):
    """Two topics that one user may delete in one round, by name and by id."""
    return [f"{'ab'[turn % 2]}-doomed-{turn}", f"ab-doomed-by-id-{turn}"]


def requests(ids, turn):
    """(API, the least and the most version, fields) for a cluster whose topics have `ids`."""
    named = TOPICS + MISSING_TOPICS

    def each(key="Name", **fields):
        return [{key: topic, "TopicId": ids.get(topic, UNKNOWN_ID)} | fields for topic in named]

    def ask(api, least=0, most=99, **fields):
        return api, least, most, fields

    def resources(**fields):
        listed = [(TOPIC, it) for it in named] + [(GROUP, it) for it in GROUPS] + [(BROKER, "")]
        return [{"ResourceType": kind, "ResourceName": it} | fields for kind, it in listed]

    batch = [{"Index": 0, "Records": one_record(-1, -1, -1)}]
    yield ask("Produce", Acks=1, TimeoutMs=WAIT, TopicData=each(PartitionData=batch))
    fetched = each("Topic", Partitions=[{"Partition": 0, "PartitionMaxBytes": 1}])
    yield ask("Fetch", most=12, Topics=fetched)
    yield ask("Fetch", least=13, Topics=fetched[:-1])
    yield ask("Fetch", most=12, ReplicaId=7, Topics=fetched[:1])
    earliest = [{"PartitionIndex": 0, "Timestamp": -2}]
    yield ask("ListOffsets", ReplicaId=-1, Topics=each(Partitions=earliest))
    yield ask("OffsetForLeaderEpoch", Topics=each("Topic", Partitions=[{"Partition": 0}]))
    yield ask("DeleteRecords", Topics=each(Partitions=[{"PartitionIndex": 0}]), TimeoutMs=WAIT)
    yield ask("InitProducerId", TransactionalId=None)

    with_operations = {
        "IncludeClusterAuthorizedOperations": True,
        "IncludeTopicAuthorizedOperations": True,
        "AllowAutoTopicCreation": False,
    }
    by_name = [{"Name": topic} for topic in named]
    by_id = [{"Name": None, "TopicId": it["TopicId"]} for it in each()[:-1]]
    yield ask("Metadata", least=1, Topics=None, **with_operations)
    yield ask("Metadata", least=8, most=10, Topics=by_name, **with_operations)
    yield ask("Metadata", least=12, Topics=by_id, **with_operations)
    yield ask("Metadata", Topics=[{"Name": f"{it}-auto-{turn}"} for it in ("ab", "b")])
    yield ask("DescribeTopicPartitions", Topics=[], Cursor=None)
    yield ask("DescribeTopicPartitions", Topics=by_name, Cursor=None)
    yield ask("DescribeCluster", IncludeClusterAuthorizedOperations=True)

    created = each(NumPartitions=1, ReplicationFactor=1)
    yield ask("CreateTopics", Topics=created, timeoutMs=WAIT, validateOnly=True)
    grown = each(Count=5, Assignments=None)
    yield ask("CreatePartitions", Topics=grown, TimeoutMs=WAIT, ValidateOnly=True)
    first, second = doomed_topics(turn)
    names = [first, *MISSING_TOPICS]
    yield ask(
        "DeleteTopics", TopicNames=names, Topics=[{"Name": it} for it in names], TimeoutMs=WAIT
    )
    targets = [{"Name": None, "TopicId": it} for it in (ids[second], UNKNOWN_ID)]
    yield ask("DeleteTopics", least=6, Topics=targets, TimeoutMs=WAIT)

    yield ask("DescribeConfigs", Resources=resources(ConfigurationKeys=None))
    yield ask("AlterConfigs", Resources=resources(), ValidateOnly=True)
    yield ask("IncrementalAlterConfigs", Resources=resources(), ValidateOnly=True)

    yield ask("ElectLeaders", TopicPartitions=[{"Topic": "a", "Partitions": [0]}])
    cancelled = [{"Name": "a", "Partitions": [{"PartitionIndex": 0, "Replicas": None}]}]
    yield ask("AlterPartitionReassignments", Topics=cancelled)
    yield ask("ListPartitionReassignments", Topics=None)
    yield ask("DescribeLogDirs", least=3, Topics=[])
    moved = [{"Path": "/none", "Topics": [{"Name": "a", "Partitions": [0]}]}]
    yield ask("AlterReplicaLogDirs", Dirs=moved)
    yield ask("UnregisterBroker", BrokerId=99)
    log = {"TopicName": "__cluster_metadata", "Partitions": [{"PartitionIndex": 0}]}
    yield ask("DescribeQuorum", Topics=[log])

    groups = GROUPS + MISSING_GROUPS
    yield ask("FindCoordinator", least=4, CoordinatorKeys=groups)
    yield ask("ListGroups")
    yield ask("DescribeGroups", Groups=groups, IncludeAuthorizedOperations=True)
    yield ask("DeleteGroups", GroupsNames=MISSING_GROUPS)
    for group in GROUPS:
        member = {"GroupId": group, "MemberId": "nobody"}
        yield ask("FindCoordinator", most=3, Key=group)
        yield ask("JoinGroup", **member, SessionTimeoutMs=1, ProtocolType="consumer")
        yield ask("SyncGroup", **member, ProtocolType="consumer", ProtocolName="range")
        yield ask("Heartbeat", **member)
        yield ask("LeaveGroup", **member, Members=[{"MemberId": "nobody"}])
        yield ask("ConsumerGroupHeartbeat", **member, MemberEpoch=5)
        yield ask("OffsetCommit", GroupId=group, Topics=each(Partitions=[{"PartitionIndex": 0}]))
        yield ask("OffsetFetch", least=2, GroupId=group, Topics=each(PartitionIndexes=[0]))
        yield ask("OffsetFetch", least=2, GroupId=group, Topics=None)
        yield ask("OffsetDelete", GroupId=group, Topics=each(Partitions=[{"PartitionIndex": 1}]))

    unused = {"ResourceName": "u", "ResourcePatternType": 3, "Principal": "User:u", "Host": "*"}
    yield ask("CreateAcls", least=3, Creations=[USER_ACL | unused])
    nothing = {"ResourceTypeFilter": 1, "ResourceNameFilter": "nothing", "PatternTypeFilter": 1}
    nothing |= {"PrincipalFilter": None, "HostFilter": None, "Operation": 1, "PermissionType": 1}
    yield ask("DescribeAcls", **nothing)
    yield ask("DeleteAcls", Filters=[nothing])
    yield ask("DescribeUserScramCredentials", Users=[{"Name": "nobody"}])
    yield ask("AlterUserScramCredentials", Deletions=[{"Name": "nobody", "Mechanism": 1}])
    yield ask("DescribeClientQuotas")
    entry = {
        "Entity": [{"EntityType": "user", "EntityName": "u"}],
        "Ops": [{"Key": "producer_byte_rate", "Value": 1.0}],
    }
    yield ask("AlterClientQuotas", Entries=[entry], ValidateOnly=True)
