"""Runs the commands that the manual, the man pages and --help show, each page's in order."""

import json
import re
import urllib.request

import pytest
from guarded import OPEN_AUTHORIZER
from harness import ROOT, regent, wait_until
from harness.programs import commands
from staging import strand_records

COMMAND = re.compile(r"(?:    |\$ |    \$ )?((?:regent|echo '\{|curl -s) ?.*|url=.*)")
# These need what one local cluster does not have. test_deployment.py runs that page, and
# test_metadata_transfer.py the commands for a stopped cluster.
OTHER_PAGES = {"docs/deployment.md", "man/regent-broker.8.scd", "man/server.properties.5.scd"}
# test_serve.py has a server with TLS and users, on loopback.
LEFT_OUT = re.compile(r"regent-|regent (metadata|serve) .*--config")

# The examples that do not end with 0, in the state that they are run in.
EXIT_CODES = {
    "regent whatif --lose-brokers 1,2": 4,
    # The example before it has waited for that job to end.
    "regent reassign --execute --job 1 --throttle 100MiB": 2,
}


def commands_in(text):
    lines, fenced = [], False
    for line in text.replace("\\\n", "").splitlines():
        fenced ^= line.startswith("```")
        found = COMMAND.fullmatch(line) if fenced or line.startswith("    ") else None
        if found and re.match(r"regent [a-z]|echo|curl|url", found[1]) and "..." not in line:
            lines.append(found[1])
    return [line for line in lines if not LEFT_OUT.match(line)]


def written_pages():
    files = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("man/*.scd")]
    pages = {str(path.relative_to(ROOT)): commands_in(path.read_text()) for path in sorted(files)}
    return {name: lines for name, lines in pages.items() if lines and name not in OTHER_PAGES}


def help_pages():
    pages = {}
    for command in commands():
        examples = regent(command, "--help").stdout.partition("\nExamples:\n")[2].split("\n\n")[0]
        pages[f"{command} --help"] = commands_in("```\n" + re.sub(r"(?m)^  ", "", examples))
    return pages


PAGES = written_pages() | help_pages()


def set_records_aside(cluster):
    strand_records(cluster)
    cluster.regent("elect", "--election-type", "unclean", "--topic", "orders", "--yes", "--wait")
    cluster.start(1)
    wait_until(lambda: "set aside" in cluster.regent("history").stdout, "records to be set aside")
    cluster.wait_in_sync()


def stage(cluster, folder, script):
    """Gives the cluster and the folder what the page's examples take for granted."""
    if "regent-set-aside" in script:
        set_records_aside(cluster)
    elif "--create --topic orders" not in script:
        cluster.create_topic("orders", assignment="1:2:3,2:3:1,3:1:2,1:3:2")
        cluster.produce("orders", range(120))
    for topic in ("payments", "clicks", "prices", "test-1"):
        if re.search(rf"[ ,']{topic[:5]}", script) and f"--create --topic {topic}" not in script:
            cluster.create_topic(topic, assignment="2:3:4")
    for group in set(re.findall(r"--group (\S+)", script)):
        reset = ["--reset-offsets", "--group", group, "--topic", "orders", "--to-earliest"]
        cluster.regent("groups", *reset, "--execute")
    if "--file cluster/" in script:
        cluster.regent("export", "--dir", folder / "cluster")
        (folder / "orders.yaml").symlink_to("cluster/topics/orders.yaml")
    (folder / "prod.json").write_text(cluster.regent("snapshot").stdout)
    (folder / "paste.txt").write_text(cluster.regent("topics", "--describe").stdout)
    (folder / "prod.properties").write_text("security.protocol=PLAINTEXT\n")
    if "--reassignment-json-file plan.json" in script and "--save-plan" not in script:
        move = {"topic": "orders", "partition": 0, "replicas": [1, 2, 4]}
        (folder / "plan.json").write_text(json.dumps({"partitions": [move]}))
    (folder / "billing.secret").write_text("s3cret\n")
    (folder / "offsets.json").write_text(
        '{"partitions": [{"topic": "orders", "partition": 0, "offset": 100}]}'
    )
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / "ssh").write_text(
        f'#!/bin/sh\nexec regent local restart --dir "{cluster.dir}" --broker "$REGENT_BROKER_ID"\n'
    )
    (folder / "ssh").chmod(0o755)


def localise(line, cluster, folder, ports):
    """Puts the test's own addresses and folders in place of the example's."""
    line = re.sub(r"(kafka1|localhost):9092(,kafka2:9092)?", cluster.bootstrap, line)
    line = line.replace("/tmp/", f"{folder}/")
    line = re.sub(r"\S*/data/", f"{cluster.log_dir(1)}/", line)
    line = re.sub(r" --base-port \d+", "", line)
    if "local up" in line:
        patient = "--set broker.session.timeout.ms=6000"
        line = line.replace("local up", f"local up --base-port {ports.take(4)} {patient}")
    return line


def start_serving(line, cluster, folder, address, env):
    """Runs a `regent serve` example in the background, until it is ready."""
    if "--context prod" in line:
        cluster.regent("contexts", "add", "prod", "--bootstrap-server", cluster.bootstrap, env=env)
    line = line.partition("&")[0].replace("/var/lib/", f"{folder}/")
    server = cluster.spawn("bash", "-c", f"exec {line} --listen {address}", env=env)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def is_ready():
        assert server.poll() is None, server.stderr.read()
        try:
            return opener.open(f"http://{address}/readyz").close() or True
        except OSError:
            return False

    wait_until(is_ready, "regent serve")


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, make_cluster, tmp_path, ports):
    script = "\n".join(PAGES[page])
    assert script, "no example was recognised"
    store = "quorum" if "regent quorum" in script else "embedded"
    brokers = 5 if "4,5" in script else 4
    settings = OPEN_AUTHORIZER if "regent acls" in script else None
    racks = ["east", "west", "north", "south"]
    cluster = make_cluster(brokers, store=store, racks=racks, settings=settings)
    stage(cluster, tmp_path, script)

    # How full this machine's disk is, is not an example's fault.
    lines = [
        line.replace("regent doctor", "regent doctor --ignore disk_nearly_full")
        for line in PAGES[page]
    ]
    assignments = f'PATH="{tmp_path}:$PATH"\n'
    env = {"XDG_STATE_HOME": tmp_path, "XDG_CONFIG_HOME": tmp_path}
    served_at = None
    for line in lines:
        own = localise(line, cluster, tmp_path, ports)
        if line.startswith("regent serve"):
            served_at = f"127.0.0.1:{ports.take()}"
            start_serving(own, cluster, tmp_path, served_at, env)
            continue
        if "127.0.0.1:8080" in own.partition("#")[0]:
            assert served_at, "the page has started no server"
            own = own.replace("127.0.0.1:8080", served_at)
        if line.startswith("url="):
            assignments += own + "\n"
            continue
        # These are parsed, and then told that Regent's brokers have no transactions.
        code = 6 if line.startswith("regent transactions") else EXIT_CODES.get(line, 0)
        if "--watch" in line:  # It runs until it is stopped.
            own, code = f"timeout 2 {own}", 124
        done = cluster.run(
            "bash", "-eo", "pipefail", "-c", assignments + own, cwd=tmp_path, env=env, code=code
        )
        assert not done.stdout.startswith('{"error"')  # From curl, which exits with 0.
        if stopped := re.match(r"regent shutdown --broker (\d)(?!.*--dry-run)", line):
            cluster.start(int(stopped[1]))
            cluster.wait_in_sync()
