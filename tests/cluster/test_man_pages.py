"""--help and the built man pages, against what the programs really take."""

import functools
import gzip
import re

import pytest
from harness import BIN, KAFKA_BIN, ROOT, regent, run, twin
from harness.programs import BUILD, commands

FLAG = r"(?<![\w-])--[a-z][a-z.-]*[a-z]"


def section(text, title):
    """The indented lines under a heading of --help or of a man page."""
    found = re.search(rf"^{title}:?\n((?: .*\n|\n)*)", text, re.MULTILINE)
    return found[1] if found else ""


def help_texts(*words):
    """{command line: its --help} for a command, those under it, and its Kafka twins."""
    text = regent(*words, "--help").stdout
    texts = {" ".join(["regent", *words]): text}
    for line in section(text, "Commands").strip().splitlines():
        texts |= help_texts(*words, line.split()[0])
    for name in section(text, "Stands in for").split():
        # Alone among Kafka's scripts, this one takes help for a result.
        if name == "kafka-transactions.sh":
            texts[name] = twin(name, "--help").stdout
        else:
            texts[name] = twin(name, "--help", code=1).stderr
    return texts


@functools.cache
def page(name):
    source = gzip.decompress((BUILD / "man" / f"{name}.gz").read_bytes()).decode()
    done = run("groff", "-man", "-Tascii", "-P-cbou", "-rLL=2000n", stdin=source)
    assert done.stderr == ""
    return done.stdout


def entries(text):
    """The lines that head an indented description, so that a passing mention does not count."""
    return "\n".join(re.findall(r"^ {7}(\S.*)\n {11}\S", text, re.MULTILINE))


def flags_in_help(text, title):
    return set(re.findall(rf"^  ({FLAG})", section(text, title), re.MULTILINE))


def flags_missing_from(text, helps):
    own, common = (
        set().union(*(flags_in_help(each, title) for each in helps))
        for title in ("Options", "Common options")
    )
    listed = set(re.findall(FLAG, section(text, "COMMON OPTIONS")))
    described = set(re.findall(FLAG, entries(text)))
    shared = listed & set(re.findall(FLAG, entries(page("regent.1"))))
    return (own | common) - described - shared


def test_every_help_has_examples():
    texts = help_texts() | {"regent-broker": run(BIN / "regent-broker", "--help").stdout}
    assert {script.name for script in KAFKA_BIN.glob("*.sh")} < texts.keys()
    assert {f"regent {command}" for command in commands()} < texts.keys()
    assert [name for name, text in texts.items() if not section(text, "Examples").strip()] == []


@pytest.mark.parametrize("command", sorted(commands()))
def test_a_commands_page_has_its_flags_and_no_others(command):
    text, helps = page(f"regent-{command}.1"), help_texts(command)
    assert flags_missing_from(text, helps.values()) == set()
    documented = re.findall(FLAG, entries(text) + section(text, "COMMON OPTIONS"))
    real = re.findall(FLAG, "".join(helps.values()))
    assert set(documented) <= set(real)
    for line in section(helps[f"regent {command}"], "Commands").strip().splitlines():
        assert line.split()[0] in re.split(r"[,\s]+", entries(section(text, "COMMANDS")))
    assert f"regent-{command}(1)" in section(page("regent.1"), "COMMANDS")


@pytest.mark.parametrize("flag", ["--throttle", "--dry-run"])
def test_a_flag_that_a_page_only_mentions_is_missed(flag):
    text = page("regent-decommission.1")
    before, heading, rest = text.partition("\nOPTIONS\n")
    options, next_heading, examples = rest.partition("\nEXAMPLES\n")
    edited = before + heading + options.replace(flag, "--other") + next_heading + examples
    assert flag in examples
    assert flags_missing_from(edited, help_texts("decommission").values()) == {flag}


def test_the_brokers_page_has_its_flags():
    usage = run(BIN / "regent-broker", "--help").stdout.splitlines()[0]
    flags = {*re.findall(FLAG, usage), "--help", "--version"}
    assert flags == set(re.findall(FLAG, entries(page("regent-broker.8"))))


def test_the_page_of_server_properties_has_every_key():
    text = page("server.properties.5")
    listed = {*re.split(r"[,\s]+", entries(text)), *re.findall(r"every topic: ([a-z.]*\w)", text)}
    broker = re.findall(r"^  (\S+?)=", run(BIN / "regent-broker", "--help").stdout, re.MULTILINE)
    topic = re.findall(r"(\S+)=\t", regent("--complete", "regent", "topics", "--config", "").stdout)
    # The security keys are in no table, but are read where they are needed.
    config = ROOT / "cluster/config"
    readers = set(config.rglob("*.cpp")) - {config / "files/unhonoured_keys.cpp"}
    sources = "".join(path.read_text() for path in readers)
    pattern = r'"((?:ssl|sasl|security|super)\.[a-z.]*[a-z]|regent\.[a-z.]*(?:users|digest))"'
    security = set(re.findall(pattern, sources)) - {"security.protocol", "sasl.mechanism"}
    assert "broker.id" in broker and "flush.ms" in topic and "super.users" in security
    assert {*broker, *topic, *security} - listed == set()


def test_every_reference_between_pages_leads_to_one():
    names = {source.stem for source in (ROOT / "man").glob("*.scd")}
    for name in names:
        text = page(name)
        assert {f"{a}.{b}" for a, b in re.findall(r"([a-z][a-z.-]+)\((\d)\)", text)} <= names
        for document in re.findall(r"/usr/share/doc/regent/(\S+\.md)", text):
            assert (ROOT / document).exists()
