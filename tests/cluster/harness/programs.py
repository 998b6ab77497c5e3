"""Runs the built programs."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("REGENT_BUILD_DIR") or ROOT / "build").resolve()
BIN = BUILD / "bin"
KAFKA_BIN = BUILD / "kafka-bin"

COMMAND_TIMEOUT = 180


def environment(**extra):
    """Our programs first on the PATH, and nothing that points at the developer's own cluster."""
    own = ("REGENT_", "KAFKA_OPTS", "AWS_")
    env = {key: value for key, value in os.environ.items() if not key.startswith(own)}
    env["PATH"] = os.pathsep.join([str(BIN), str(KAFKA_BIN), env["PATH"]])
    env["REGENT_BUILD_DIR"] = str(BUILD)
    env["XDG_STATE_HOME"] = str(Path(tempfile.gettempdir(), f"regent-tests-{os.getuid()}"))
    env["XDG_CONFIG_HOME"] = str(Path(env["XDG_STATE_HOME"], f"no-contexts-{os.getpid()}"))
    # Unless a test says otherwise, kafka-server-stop.sh reaches no broker at all.
    env["REGENT_STOP_UNDER"] = str(BUILD / "no-brokers-here")
    return env | {key: str(value) for key, value in extra.items()}


def run(*words, code=0, env=None, stdin="", cwd=None, timeout=COMMAND_TIMEOUT):
    """Runs a command to its end. `code` is the exit code to insist on, several, or None for any."""
    words = [str(word) for word in words]
    done = subprocess.run(
        words,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="backslashreplace",
        env=environment(**(env or {})),
        cwd=cwd,
        timeout=timeout,
    )
    return insist_on(code, done)


def insist_on(code, done):
    allowed = [code] if isinstance(code, int) else code
    if allowed is not None and done.returncode not in allowed:
        raise AssertionError(
            f"{shlex.join(done.args)}\nexited with {done.returncode}, not {code}\n"
            f"--- stdout\n{done.stdout[-4000:]}\n--- stderr\n{done.stderr[-4000:]}"
        )
    return done


def regent(*words, **options):
    return run(BIN / "regent", *words, **options)


def commands():
    """The names of regent's commands."""
    listed = regent("--help").stdout.partition("\nCommands:\n")[2].split("\n\n")[0]
    assert listed
    return [line.split()[0] for line in listed.splitlines()]


def twin(name, *words, **options):
    """Runs a kafka-*.sh script."""
    return run(KAFKA_BIN / name, *words, **options)
