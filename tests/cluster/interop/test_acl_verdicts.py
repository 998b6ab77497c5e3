"""Apache Kafka and Regent get the same random ACLs, and must judge every request alike."""

import collections
import contextlib
import itertools
import os
import random

import pytest
from acl_requests import GROUPS, TOPICS, WAIT, access_changes, doomed_topics, requests
from guarded import GuardedCluster, password_of
from guarded_kafka import GuardedKafka
from harness import wait_until
from spec_client import SpecClient

SEEDS = range(int(os.environ.get("ACL_SEEDS", "8")))
USERS = ("alice", "bob", "carol")
REFUSALS = {29, 30, 31}
UNKNOWN_TOPIC = {3, 100}
BEFORE_LOGIN = {17, 18, 36}
NAMING_FIELDS = (
    *("Name", "Topic", "TopicName", "TopicId", "GroupId", "Key", "ResourceType", "ResourceName"),
    *("Index", "Partition", "PartitionIndex", "PartitionId", "User"),
)
DECIDED_BY = {
    api: (kind, operation)
    for kind, operation, apis in [
        ("topic", "write", "Produce"),
        ("topic", "read", "Fetch"),
        ("topic", "describe", "ListOffsets"),
        ("topic", "delete", "DeleteRecords"),
        ("topic", "alter", "CreatePartitions"),
        ("topic", "describe_configs", "DescribeConfigs"),
        ("topic", "alter_configs", "AlterConfigs IncrementalAlterConfigs"),
        ("group", "read", "JoinGroup SyncGroup Heartbeat LeaveGroup OffsetCommit"),
        ("group", "describe", "DescribeGroups OffsetFetch"),
        ("group", "delete", "OffsetDelete"),
        ("cluster", "alter", "ElectLeaders AlterPartitionReassignments AlterReplicaLogDirs"),
        ("cluster", "alter", "UnregisterBroker CreateAcls DeleteAcls AlterUserScramCredentials"),
        ("cluster", "describe", "ListPartitionReassignments DescribeLogDirs DescribeQuorum"),
        ("cluster", "describe", "DescribeAcls DescribeUserScramCredentials"),
        ("cluster", "describe_configs", "DescribeClientQuotas"),
        ("cluster", "alter_configs", "AlterClientQuotas"),
    ]
    for api in apis.split()
}
ANY_ACL = {"ResourceTypeFilter": 1, "PatternTypeFilter": 1, "Operation": 1, "PermissionType": 1}
ANY_ACL |= dict.fromkeys(("ResourceNameFilter", "PrincipalFilter", "HostFilter"))


class Side:
    """One of the two clusters, with the same topics and groups and a connection for each user."""

    def __init__(self, address, cleanup):
        self.clients = {
            user: cleanup.enter_context(
                contextlib.closing(SpecClient(address, user, password_of(user)))
            )
            for user in ("admin", *USERS)
        }
        self.ask = self.clients["admin"].ask
        turns = range(len(SEEDS) * len(USERS))
        sizes = dict.fromkeys(TOPICS, 2) | {it: 1 for turn in turns for it in doomed_topics(turn)}
        topics = [
            {"Name": it, "NumPartitions": n, "ReplicationFactor": 1} for it, n in sizes.items()
        ]
        created = self.ask("CreateTopics", 7, Topics=topics, timeoutMs=WAIT)["Topics"]
        self.ids = {each["Name"]: each["TopicId"] for each in created}
        self.names = {topic_id: name for name, topic_id in self.ids.items()}
        for group in GROUPS:
            wait_until(lambda group=group: self._commit(group), "a coordinator")

    def _commit(self, group):
        self.ask("FindCoordinator", 3, Key=group)
        topics = [{"Name": it, "Partitions": [{"PartitionIndex": 0}]} for it in TOPICS]
        answer = self.ask("OffsetCommit", 8, GroupId=group, Topics=topics)
        return all(it["Partitions"][0]["ErrorCode"] == 0 for it in answer["Topics"])

    def acls(self):
        return {
            (it["ResourceType"], it["ResourceName"], it["PatternType"], *entry.values())
            for it in self.ask("DescribeAcls", 3, **ANY_ACL)["Resources"]
            for entry in it["Acls"]
        }

    def replace_acls(self, acls):
        self.ask("DeleteAcls", 3, Filters=[ANY_ACL])
        keys = (
            "ResourceType ResourceName ResourcePatternType Principal Host Operation PermissionType"
        )
        creations = [dict(zip(keys.split(), each, strict=True)) for each in acls]
        results = self.ask("CreateAcls", 3, Creations=creations)["Results"]
        assert {each["ErrorCode"] for each in results} == {0}
        wait_until(lambda: self.acls() == acls, "the ACLs")

    def verdicts(self, api, answer, path=()):
        """What an answer refuses, lists and calls authorized, by the names of its items."""
        named = [answer[key] for key in NAMING_FIELDS if key in answer]
        if api == "CreateTopics":
            named = named[:1]  # Kafka makes up an id even for a topic that it only validates.
        path += tuple(self.names.get(it, it) for it in named)
        made_here = any("-auto-" in str(it) for it in path)
        if api in ("Metadata", "DescribeTopicPartitions") and path:
            # A listing may lag behind the topics that come and go, and only Kafka has some.
            if any("-doomed-" in str(it) or str(it).startswith("__") for it in path):
                return {}
            if made_here:
                return {path[:1]: answer["ErrorCode"]} if answer["ErrorCode"] in REFUSALS else {}
        if not path and answer.get("ErrorCode") in REFUSALS:
            return {
                ("ErrorCode",): answer["ErrorCode"]
            }  # Whether its items repeat it is no matter.
        found = {}
        for key, value in answer.items():
            if key.endswith("ErrorCode"):
                tells_existence = api in ("Metadata", "DescribeTopicPartitions", "DeleteTopics")
                exact = value in REFUSALS or (tells_existence and value in UNKNOWN_TOPIC)
                found[*path, key] = value if exact else "allowed"
            elif key.endswith("AuthorizedOperations"):
                found[*path, key] = value
            elif key == "Groups" and api == "ListGroups":
                found[*path, key] = tuple(sorted(each["GroupId"] for each in value))
            elif isinstance(value, list) and api not in ("LeaveGroup", "DescribeLogDirs"):
                for item in value:
                    if isinstance(item, dict):
                        found |= self.verdicts(api, item, path)
        return found


@pytest.fixture(scope="module", params=["false", "true"], ids=["closed", "allow_everyone"])
def pair(request, tmp_path_factory):
    settings = {"allow.everyone.if.no.acl.found": request.param}
    with contextlib.ExitStack() as stack:
        kafka = stack.enter_context(GuardedKafka(tmp_path_factory.mktemp("kafka"), 1, settings))
        regent = stack.enter_context(GuardedCluster(tmp_path_factory.mktemp("regent"), 1, settings))
        yield Side(kafka.sasl_bootstrap, stack), Side(regent.bootstrap, stack), regent


def random_acls(chance):
    def one():
        kind = chance.choice([2, 2, 2, 2, 3, 3, 4])
        prefixed = kind != 4 and chance.random() < 0.5
        names = ["a", "ab", "abc", "b", "c"] + ([] if prefixed else ["*", "ab-none"])
        return (
            kind,
            "kafka-cluster" if kind == 4 else chance.choice(names),
            4 if prefixed else 3,
            f"User:{chance.choice([*USERS, '*'])}",
            chance.choice(["*", "*", "*", "127.0.0.1", "10.0.0.7"]),
            chance.choice([2, 2, *range(2, 13)]),  # From All to IdempotentWrite.
            2 if chance.random() < 0.2 else 3,
        )

    return {one() for _ in range(chance.choice([6, 20, 50, 90]))}


def allowed_by_the_tool(regent, user):
    """(resource type, name, operation) for all that `regent acls --check` allows."""
    words = ["--check", "--principal", f"User:{user}", "--host", "127.0.0.1", "--cluster"]
    words += [word for name in TOPICS for word in ("--topic", name)]
    words += [word for name in GROUPS for word in ("--group", name)]
    answers = regent.acting_as("admin").json("acls", *words, code=None)["answers"]
    assert {each["verdict"] for each in answers} <= {"allowed", "denied"}
    questions = (each["question"] for each in answers if each["verdict"] == "allowed")
    return {(each["resource_type"], each["name"], each["operation"]) for each in questions}


def questions_answered(api, fields, verdicts):
    """((resource type, name, operation), whether it was allowed), if one operation decides."""
    kind, operation = DECIDED_BY.get(api, (None, None))
    refused = {path for path, verdict in verdicts.items() if verdict in REFUSALS}
    if kind == "cluster":
        yield (kind, "kafka-cluster", operation), not refused
    elif kind == "group" and "GroupId" in fields:
        yield (kind, fields["GroupId"], operation), not any(verdicts[it] == 30 for it in refused)
    elif kind and fields.get("ReplicaId", -1) < 0:
        for name in TOPICS if kind == "topic" else GROUPS:
            start = (2, name) if "Configs" in api else (name,)
            yield (kind, name, operation), not any(it[: len(start)] == start for it in refused)


def test_every_request_by_every_user_gets_the_same_verdict(pair):
    kafka, ours, regent = pair
    differences, seen = [], collections.defaultdict(set)
    turns = itertools.count()
    for seed in SEEDS:
        chance = random.Random(seed)
        acls = random_acls(chance)
        kafka.replace_acls(acls)
        ours.replace_acls(acls)
        for user, turn in zip(USERS, turns, strict=False):
            predicted = allowed_by_the_tool(regent, user)
            both = zip(requests(kafka.ids, turn), requests(ours.ids, turn), strict=True)
            for (api, least, most, theirs), (*_, fields) in both:
                shared = kafka.clients[user].versions(api) & ours.clients[user].versions(api)
                version = chance.choice(sorted(it for it in shared if least <= it <= most))
                expected = kafka.verdicts(api, kafka.clients[user].ask(api, version, **theirs))
                found = ours.verdicts(api, ours.clients[user].ask(api, version, **fields))
                seen[api] |= {it if it in REFUSALS else "allowed" for it in expected.values()}
                if found != expected:
                    unequal = set(found.items()) ^ set(expected.items())
                    told = {key: (expected.get(key), found.get(key)) for key, _ in unequal}
                    differences.append(f"seed {seed}, {user}, {api} {version}: {told}")
                for question, allowed in questions_answered(api, fields, expected):
                    assert (question in predicted) == allowed, (seed, user, api, question)
    assert not differences, "(Kafka, Regent):\n" + "\n".join(differences[:30])

    served = ours.clients["admin"].served.keys() - BEFORE_LOGIN
    assert {SpecClient.key_of(api) for api in seen} == served
    # These two refuse nothing: one filters its list, and the other its operations.
    never_refused = {api for api, verdicts in seen.items() if not verdicts & REFUSALS}
    assert never_refused == {"ListGroups", "DescribeCluster"}
    assert all("allowed" in verdicts for verdicts in seen.values())


def without_wording(value, ordered=False):
    if isinstance(value, dict):
        return {
            key: without_wording(it, ordered) for key, it in value.items() if key != "ErrorMessage"
        }
    if not isinstance(value, list):
        return value
    items = [without_wording(each) for each in value]
    return items if ordered else sorted(items, key=repr)


def test_changes_of_access_get_the_same_answers(pair):
    kafka, ours, _ = pair
    for api, version, fields in access_changes():

        def answer(side, api=api, version=version, fields=fields):
            return without_wording(side.ask(api, version, **fields), ordered=api.endswith("Acls"))

        found = answer(ours)
        if api.startswith("Describe"):
            # Kafka's broker learns of a change a moment after its controller has answered.
            wait_until(lambda found=found: answer(kafka) == found, f"{api} {fields} to be {found}")
        else:
            assert found == answer(kafka), api
