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


def access_changes():
    """(API, version, fields) of right and wrong changes of ACLs, users and quotas, and listings."""
    fine = {"ResourceType": 2, "ResourceName": "t", "ResourcePatternType": 3, "Principal": "User:u"}
    fine |= {"Host": "*", "Operation": 3, "PermissionType": 3}
    odd = [{}, {}, {"ResourceName": ""}, {"ResourceType": 4}, {"Principal": "u"}]
    odd += [{"ResourcePatternType": 4}, {"Host": "10.0.0.0/8"}, {"Host": "10.0.0.0/99"}]
    yield "CreateAcls", 3, {"Creations": [fine | each for each in odd]}
    matching = {"ResourceTypeFilter": 2, "ResourceNameFilter": "t2", "PatternTypeFilter": 2}
    matching |= {
        "PrincipalFilter": "User:u",
        "HostFilter": None,
        "Operation": 1,
        "PermissionType": 1,
    }
    yield "DescribeAcls", 3, matching
    yield "DeleteAcls", 3, {"Filters": [matching, matching | {"ResourceNameFilter": "none"}]}

    def password(user, mechanism=1, iterations=4096):
        secret = {"Salt": b"salt", "SaltedPassword": bytes(32)}
        return {"Name": user, "Mechanism": mechanism, "Iterations": iterations} | secret

    set_now = [password("u", iterations=5000), password(""), password("few", iterations=4095)]
    set_now += [password("many", iterations=16385), password("odd", 3), password("both")]
    set_now += [password("twice"), password("twice", 2)]
    removed = [{"Name": "absent", "Mechanism": 1}]
    yield "AlterUserScramCredentials", 0, {"Upsertions": set_now, "Deletions": removed}
    yield (
        "AlterUserScramCredentials",
        0,
        {"Upsertions": [password("both")], "Deletions": [password("both")]},
    )
    yield "DescribeUserScramCredentials", 0, {"Users": None}
    yield (
        "DescribeUserScramCredentials",
        0,
        {"Users": [{"Name": it} for it in ("u", "x", "y", "y")]},
    )

    def quota(entity, *values):
        return {
            "Entity": [{"EntityType": kind, "EntityName": name} for kind, name in entity.items()],
            "Ops": [
                {"Key": key, "Value": value or 0, "Remove": value is None} for key, value in values
            ],
        }

    rate = "producer_byte_rate"
    entries = [quota({"user": it}, (rate, 1000), ("request_percentage", 0.5)) for it in ("u", None)]
    entries += [quota({"user": "u", "client-id": None}, (rate, 7))]
    entries += [quota({"ip": "127.0.0.9"}, ("connection_creation_rate", 5))]
    entries += [quota({"client-id": str(it)}, (rate, it)) for it in (-1, 0, 1.5, None)]
    entries += [quota(it, (rate, 1)) for it in ({}, {"user": ""}, {"team": "a"}, {"ip": None})]
    entries += [quota({"user": "a"}, ("speed", 1)), quota({"user": "b"}, (rate, 1), (rate, 2))]
    entries += [quota({"user": "c", "ip": None}, (rate, 1))]
    yield "AlterClientQuotas", 1, {"Entries": entries}
    for strict, components in [
        (False, []),
        (False, [("user", 0, "u")]),
        (True, [("user", 2, None)]),
        (False, [("client-id", 1, None)]),
        (False, [("user", 0, None)]),
        (False, [("user", 2, None), ("ip", 2, None)]),
        (False, [("team", 2, None)]),
    ]:
        keys = ("EntityType", "MatchType", "Match")
        listed = [dict(zip(keys, each, strict=True)) for each in components]
        yield "DescribeClientQuotas", 1, {"Components": listed, "Strict": strict}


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
