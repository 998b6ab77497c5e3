"""What producers and consumers see of the ISR, on both stores."""

from harness import wait_until

NO_RETRIES = {"enable.idempotence": "false", "retries": 0}


def test_too_few_replicas_refuse_acks_all_and_append_nothing(cluster, store):
    cluster.create_topic("orders", assignment="1:2:3")
    cluster.produce("orders", ["before"])
    cluster.kill(2, 3)
    cluster.wait_for_partition("orders", leader=1, isr=[1])
    size = len(cluster.stored(1, "orders"))

    refused = cluster.produce("orders", ["refused"], settings=NO_RETRIES, code=1)
    assert "Not enough in-sync replicas" in refused.stderr
    assert len(cluster.stored(1, "orders")) == size > 0

    cluster.start(2)
    cluster.wait_for_partition("orders", isr={1, 2})
    cluster.produce("orders", ["after"])
    assert cluster.consume("orders") == ["before", "after"]


def test_a_slow_follower_holds_back_readers_until_it_leaves_the_isr(make_cluster, store):
    # Long enough that only its lag, and not its silence, can take the follower out of the ISR.
    forever = 600_000
    cluster = make_cluster(
        settings={"broker.session.timeout.ms": forever, "replica.lag.time.max.ms": forever}
    )
    leader = cluster.controller()
    other, slow = (broker for broker in cluster.broker_ids() if broker != leader)
    cluster.create_topic("orders", assignment=[[leader, other, slow]])
    cluster.produce("orders", ["all"])
    cluster.point_at(cluster.address(leader))

    cluster.pause(slow)
    cluster.produce("orders", ["one"], acks=1)
    size = len(cluster.stored(leader, "orders"))
    cluster.produce("orders", ["zero"], acks=0)
    wait_until(lambda: len(cluster.stored(leader, "orders")) > size, "the acks=0 record")
    assert cluster.consume("orders") == ["all"]

    lag = "replica.lag.time.max.ms"
    cluster.regent("configs", "--alter", "--broker-defaults", "--add-config", f"{lag}=2000")
    state = cluster.wait_for_partition("orders", isr={leader, other})
    assert state["isr_reason"] == "follower_lagging"
    cluster.produce("orders", ["all again"])
    assert cluster.consume("orders") == ["all", "one", "zero", "all again"]

    cluster.resume(slow)
    cluster.wait_for_partition("orders", isr={leader, other, slow})
    assert len(cluster.stored(slow, "orders")) == len(cluster.stored(leader, "orders"))


def test_overrides_act_without_a_restart_and_outlast_one(cluster, store):
    def alter(*words):
        cluster.regent("configs", "--alter", *words)

    def takes_a_large_record():
        done = cluster.produce("orders", ["x" * 2000], settings=NO_RETRIES, code=(0, 1))
        assert done.returncode == 0 or "too large" in done.stderr, done.stderr
        return done.returncode == 0

    cluster.create_topic("orders")
    assert takes_a_large_record()
    alter("--broker-defaults", "--add-config", "message.max.bytes=1000,num.partitions=4")
    wait_until(lambda: not takes_a_large_record(), "the cluster's limit")
    alter("--topic", "orders", "--add-config", "max.message.bytes=5000")
    wait_until(takes_a_large_record, "the topic's limit")

    cluster.down()
    cluster.up()
    assert takes_a_large_record()
    cluster.produce("made-on-demand", ["first"], partition=3)
    assert [len(p["replicas"]) for p in cluster.partitions("made-on-demand")] == [3] * 4
