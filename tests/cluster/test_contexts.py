"""Named clusters: which cluster a command reaches, and where a login goes."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import BIN, KAFKA_BIN, Cluster, run, validate
from harness.client import IGNORE_OWN_DISK
from harness.security import PASSWORDS
from harness.terminal import on_terminal


@pytest.fixture(scope="module")
def prod(shared_cluster):
    return shared_cluster


@pytest.fixture(scope="module")
def staging(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("staging"), brokers=1) as started:
        yield started


class User:
    """Somebody with contexts of their own, and no variable that names a cluster."""

    def __init__(self, home):
        self.env = {"XDG_CONFIG_HOME": home}
        self.file = home / "regent/contexts.json"

    def run(self, *words, env=None, **options):
        return run(*words, env=self.env | (env or {}), **options)

    def __call__(self, *words, **options):
        return self.run(BIN / "regent", *words, **options)

    def add(self, name, cluster, *words, **options):
        return self(
            "contexts", "add", name, "--bootstrap-server", cluster.bootstrap, *words, **options
        )

    def reached(self, *words, **options):
        return json.loads(self("snapshot", "--quick", *words, **options).stdout)["cluster_id"]

    def contexts(self, *words):
        return validate(json.loads(self("contexts", *words, "--output", "json").stdout), "contexts")

    def edit(self, name, **fields):
        saved = json.loads(self.file.read_text())
        next(each for each in saved["contexts"] if each["name"] == name).update(fields)
        self.file.write_text(json.dumps(saved))


@pytest.fixture
def user(tmp_path, prod, staging):
    made = User(tmp_path / "config")
    made.add("prod", prod)
    made.add("staging", staging)
    return made


def topics(cluster):
    return cluster.regent("topics", "--list").stdout.split()


def test_contexts_are_added_listed_used_and_removed(user, prod, staging):
    listed = user.contexts("list")
    assert listed["in_use"] is None and listed["file"] == str(user.file)
    assert [(each["name"], each["cluster_id"]) for each in listed["contexts"]] == [
        ("prod", prod.cluster_id),
        ("staging", staging.cluster_id),
    ]
    assert user.contexts("use", "staging")["in_use"] == "staging"
    assert user("contexts", "list").stdout.splitlines()[2].split()[:2] == ["staging", "yes"]
    assert user.contexts("use", "--none")["in_use"] is None

    user.contexts("add", "api", "--admin-url", prod.admin_url(2))
    assert user.reached("--context", "api") == prod.cluster_id
    user("contexts", "use", "api")
    assert user.contexts("remove", "api")["in_use"] is None
    for words in (["contexts", "use"], ["contexts", "remove"], ["doctor", "--context"]):
        assert "the contexts are prod, staging" in user(*words, "api", code=2).stderr
    assert "cannot name a context" in user.add("a b;c", prod, code=2).stderr
    for words in (["doctor", "--context"], ["contexts", "use"], ["contexts", "remove"]):
        offered = user("--complete", "regent", *words, "st").stdout
        assert offered == f"words\nstaging\t{staging.bootstrap}\n"


def test_flags_come_before_variables_and_those_before_the_context_in_use(
    user, prod, staging, tmp_path
):
    file = tmp_path / "staging.properties"
    file.write_text(f"bootstrap.servers={staging.bootstrap}\n")
    user("contexts", "use", "prod")
    assert user.reached() == prod.cluster_id
    to_staging = [
        (["--context", "staging"], {"REGENT_CONTEXT": "prod"}),
        (["--context", "staging"], {"REGENT_BOOTSTRAP_SERVER": prod.bootstrap}),
        (["--bootstrap-server", staging.bootstrap], {"REGENT_CONTEXT": "prod"}),
        (["--command-config", file], {"REGENT_CONTEXT": "prod"}),
        ([], {"REGENT_CONTEXT": "staging"}),
        ([], {"REGENT_BOOTSTRAP_SERVER": staging.bootstrap}),
        ([], {"REGENT_COMMAND_CONFIG": file}),
    ]
    for words, env in to_staging:
        assert user.reached(*words, env=env) == staging.cluster_id, (words, env)

    forgotten = {"REGENT_BOOTSTRAP_SERVER": staging.bootstrap}
    assert "not prod, the context in use" in user("topics", "--list", env=forgotten).stderr
    assert "comes before prod" in user("contexts", "use", "prod", env=forgotten).stderr

    inherited = {"REGENT_COMMAND_CONFIG": file}
    for words in (["topics", "--list"], ["contexts", "use", "prod"], ["contexts", "list"]):
        assert "$REGENT_COMMAND_CONFIG" in user(*words, env=inherited).stderr

    create = ["topics", "--create", "--topic", "contradicted"]
    piped = ["--command-config", "-"]
    user(*create, "--context", "prod", *piped, stdin=file.read_text(), code=4)
    user(*create, *piped, stdin=file.read_text(), code=2)
    user(*create, env=forgotten | {"REGENT_CONTEXT": "prod"}, code=2)
    user(*create, "--context", "prod", "--bootstrap-server", staging.bootstrap, code=2)
    user(*create, "--context", "prod", "--command-config", file, code=4)
    user(*create, "--expect-cluster-id=" + staging.cluster_id, code=4)
    user(*create, "--context", "prod", env={"REGENT_CLUSTER_ID": staging.cluster_id}, code=4)
    assert "contradicted" not in topics(prod) + topics(staging)


def test_a_context_refuses_another_cluster_at_its_address(user, prod, staging):
    user.edit("prod", bootstrap_server=staging.bootstrap)
    create = ["--create", "--topic", "misled", "--context", "prod"]
    refused = user("topics", *create, code=4).stderr
    assert "context prod" in refused and staging.cluster_id in refused
    user.run(KAFKA_BIN / "kafka-topics.sh", *create, code=1)
    assert "misled" not in topics(staging)

    assert "--force" in user.add("prod", staging, code=4).stderr
    user.add("prod", prod)
    assert user.reached("--context", "prod") == prod.cluster_id
    user.add("prod", staging, "--force")
    assert user.reached("--context", "prod") == staging.cluster_id


def test_a_login_stays_with_its_context(user, secured, staging, tmp_path):
    # Each cluster refuses the other's settings, so an answer shows which were used.
    login = tmp_path / "secured.properties"
    login.write_text(secured.client_file("admin").read_text())
    secured_id = secured.acting_as("admin").snapshot()["cluster_id"]
    user.add("secured", secured, "--command-config", login.name, cwd=tmp_path)
    user("contexts", "use", "secured")
    assert user.reached() == secured_id
    assert PASSWORDS["admin"] not in user.file.read_text()

    assert user.reached("--bootstrap-server", staging.bootstrap) == staging.cluster_id
    assert user.reached(env={"REGENT_BOOTSTRAP_SERVER": staging.bootstrap}) == staging.cluster_id
    inherited = {"REGENT_COMMAND_CONFIG": login}
    assert user.reached("--context", "staging", env=inherited) == staging.cluster_id
    user.add("again", staging)
    assert user.contexts("list")["contexts"][0]["command_config"] is None


def test_a_context_takes_no_login_from_kafka_opts(user, secured, tmp_path):
    lines = secured.client_file("admin").read_text().splitlines()
    [module] = [line for line in lines if line.startswith("sasl.jaas.config")]
    jaas, file = tmp_path / "jaas.conf", tmp_path / "client.properties"
    jaas.write_text(f"KafkaClient {{ {module.partition('=')[2]} }};")
    env = {"KAFKA_OPTS": f"-Djava.security.auth.login.config={jaas}"}
    file.write_text("\n".join(lines))
    user.add("secured", secured, "--command-config", file, env=env)

    file.write_text("\n".join(line for line in lines if line != module))
    user.reached("--bootstrap-server", secured.bootstrap, "--command-config", file, env=env)
    used = user("snapshot", "--context", "secured", env=env, code=2)
    added = user.add("other", secured, "--command-config", file, env=env, code=2)
    assert "takes no login" in used.stderr and "takes no login" in added.stderr


def test_a_change_names_its_cluster_once_and_a_read_does_not(user, prod):
    named = f"Acting on cluster prod ({prod.cluster_id}).\n"
    env = {"REGENT_CONTEXT": "prod"}
    prod.create_topic("named")
    prod.produce("named", range(3))
    reset = "groups --reset-offsets --group g --topic named --to-earliest"
    changes = [
        "regent topics --create --topic announced --output json",
        "kafka-configs.sh --alter --topic named --add-config flush.ms=1000",
        f"regent {reset} --execute",
    ]
    for line in changes:
        done = user.run(*line.split(), env=env)
        assert done.stderr.count(named) == 1 and "Acting" not in done.stdout, line
    for line in ("topics --list", "topics --create --topic no --dry-run", f"{reset} --dry-run"):
        assert "Acting" not in user(*line.split(), env=env).stderr, line
    delete = ["topics", "--delete", "--topic", "named"]
    assert "Acting" not in user(*delete, env=env, code=4).stderr
    asked = on_terminal(BIN / "regent", *delete, env=user.env | env, answer="n", code=4).text
    assert asked.index(named) < asked.index("[y/N]")
    without_contexts = prod.regent(*delete, "--yes").stderr
    assert f"Acting on cluster {prod.cluster_id}.\n" in without_contexts


def test_remedies_name_the_context_and_run_as_printed(user, prod, staging, tmp_path):
    prod.create_topic("solo", assignment=[[1]])
    saved = tmp_path / "prod.json"
    saved.write_text(prod.regent("snapshot", "--quick").stdout)
    user("contexts", "use", "staging")

    def remedy(*words):
        text = user("whatif", "--lose-brokers", 1, *words, code=4).stdout
        return next(line.strip() for line in text.splitlines() if "--topic solo" in line)

    command = remedy("--context", "prod")
    assert command.endswith(" --context prod") and "127.0.0.1" not in command
    assert (
        remedy("--snapshot", saved) == remedy("--snapshot", saved, "--context", "prod") == command
    )
    user("doctor", *IGNORE_OWN_DISK, "--snapshot", saved, "--context", "staging", code=4)
    assert remedy("--bootstrap-server", prod.bootstrap).count(prod.bootstrap) == 1

    # A copy of a cluster has its id, but other addresses.
    user.edit("prod", bootstrap_server=staging.bootstrap)
    assert "--context" not in remedy("--snapshot", saved)
    user.edit("prod", bootstrap_server=prod.bootstrap)

    user(*shlex.split(command)[1:])
    assert len(prod.partition("solo")["replicas"]) == 3


def test_a_script_under_local_run_keeps_to_its_cluster(user, prod, staging):
    user("contexts", "use", "prod")
    before = user.file.read_text()
    script = """
        regent topics --create --topic rehearsed || exit 1
        regent topics --create --topic rehearsed --context prod; [ $? = 4 ] || exit 1
        REGENT_CONTEXT=prod regent topics --create --topic rehearsed; [ $? = 2 ] || exit 1
        regent contexts use staging; [ $? = 4 ]
    """
    # Without the namespace, only these rules stand between the script and the other cluster.
    words = ["local", "run", "--unconfined", "--dir", staging.dir, "--", "sh", "-c", script]
    user(*words, env={"REGENT_CONTEXT": "prod"})
    assert "rehearsed" in topics(staging) and "rehearsed" not in topics(prod)
    assert user.file.read_text() == before
    user("local", "status", "--dir", staging.dir)
    user("local", "kill", "--dir", staging.dir, "--broker", 1, "--context", "prod", code=4)


def test_a_restart_command_reaches_the_cluster_that_is_rolled(user, prod, staging, tmp_path):
    user("contexts", "use", "prod")
    seen = tmp_path / "seen.json"
    restart = f"regent snapshot --quick > {seen}"
    restart += f" && regent local restart --dir {staging.dir} --broker {{id}}"
    words = ["--restart-command", restart, "--state", tmp_path / "state", "--force"]
    log = user("roll", "--context", "staging", *words).stderr
    assert json.loads(seen.read_text())["cluster_id"] == staging.cluster_id
    assert f"Acting on cluster staging ({staging.cluster_id})." in log

    seen.unlink()
    user("roll", "--bootstrap-server", staging.bootstrap, *words, env={"REGENT_CONTEXT": "prod"})
    assert json.loads(seen.read_text())["cluster_id"] == staging.cluster_id


def test_contexts_added_at_once_are_all_kept(user, staging):
    names = [f"c{number}" for number in range(8)]
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(lambda name: user.add(name, staging), names))
    kept = [each["name"] for each in user.contexts("list")["contexts"]]
    assert kept == [*names, "prod", "staging"]
    assert list(user.file.parent.iterdir()) == [user.file]


@pytest.mark.parametrize(
    "spoil, code, cause",
    [
        (lambda text: text[:-30], 2, "cannot be used"),
        (lambda text: text.replace('"version": 1', '"version": 2'), 1, "has version 2"),
        (lambda text: text.replace('"cluster_id"', '"id"'), 2, "needs a cluster_id"),
        (lambda text: text.replace('"staging"', '"prod"'), 2, "context prod twice"),
    ],
)
def test_an_unusable_file_is_refused_and_kept(user, prod, spoil, code, cause):
    spoilt = spoil(user.file.read_text())
    user.file.write_text(spoilt)
    for done in (user("snapshot", "--context", "prod", code=code), user.add("x", prod, code=code)):
        assert str(user.file) in done.stderr and cause in done.stderr
    assert user.file.read_text() == spoilt
    assert user.reached("--bootstrap-server", prod.bootstrap) == prod.cluster_id
