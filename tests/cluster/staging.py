"""Brings real clusters into the states that doctor explains, and follows its advice."""

from harness import wait_until

OLD = [f"old-{n}" for n in range(5)]
NEW = [f"new-{n}" for n in range(5)]


def examine(cluster, *words):
    """doctor's report, whether or not it finds something."""
    report = cluster.doctor(*words, code=(0, 4))
    assert "error" not in report, report
    return report


def wait_for_finding(cluster, code, where=lambda finding: True):
    def found():
        findings = examine(cluster)["findings"]
        matches = [each for each in findings if each["code"] == code and where(each)]
        assert matches, findings
        return matches[0]

    return wait_until(found, code)


def wait_until_gone(cluster, code):
    def gone():
        findings = examine(cluster)["findings"]
        assert code not in [each["code"] for each in findings], findings
        return True

    wait_until(gone, f"{code} to be mended")


def option(finding, words):
    return next(each for each in finding["options"] if words in each["description"])


def paste(cluster, way_out):
    """Runs an offered command as in a new terminal, where only its own flags name the cluster."""
    elsewhere = {"REGENT_BOOTSTRAP_SERVER": "not an address"}
    return cluster.run("bash", "-o", "pipefail", "-c", way_out["command"], env=elsewhere)


def strand_records(cluster, topic="orders"):
    """Leaves broker 1 dead with OLD and NEW, broker 2 alive with OLD, and no leader."""
    cluster.create_topic(topic, assignment="1:2", configs={"min.insync.replicas": 1})
    cluster.produce(topic, OLD)
    cluster.kill(2)
    cluster.wait_for_partition(topic, leader=1, isr={1})
    cluster.produce(topic, NEW)
    cluster.wait_for_partition(
        topic, where=lambda p: (p.get("watermark") or {}).get("offset") == 10
    )
    cluster.kill(1)
    cluster.wait_for_partition(topic, leader=-1)
    cluster.start(2)
