"""The installed completion scripts, in an interactive bash and zsh, by pressing Tab."""

import pexpect
import pytest
from harness import run
from harness.programs import BUILD
from harness.waiting import DEADLINE

# Ctrl-T prints the line as it stands, and clears it.
SHELLS = {
    "bash": (
        ["--norc", "--noprofile"],
        """XDG_DATA_DIRS=$PREFIX/share; . /usr/share/bash-completion/bash_completion
        show() { echo "<""<$READLINE_LINE>"">"; READLINE_LINE=; }; bind -x '"\\C-t": show'""",
    ),
    "zsh": (
        ["--no-rcs"],
        """fpath=($PREFIX/share/zsh/site-functions $fpath); autoload compinit; compinit -uD
        show() { print -r "<""<$BUFFER>"">"; BUFFER=; }; zle -N show; bindkey -e '^T' show""",
    ),
}

COMPLETED = {
    "regent reas": "regent reassign ",
    "regent help decom": "regent help decommission ",
    "regent local rest": "regent local restart ",
    "regent local up --from": "regent local up --from-snapshot ",
    "regent doctor --fix --boot": "regent doctor --fix --bootstrap-server ",
    # --fix has been given, which leaves one flag with an f.
    "regent doctor --fix --f": "regent doctor --fix --fail-on ",
    "regent reassign --balance by": "regent reassign --balance bytes ",
    "regent reassign --balance=by": "regent reassign --balance=bytes ",
    "regent doctor --admin-url http://a:1 --output j": (
        "regent doctor --admin-url http://a:1 --output json "
    ),
    "regent reassign --save-plan pl": r"regent reassign --save-plan plan\ b.json ",
    "regent local up --dir c": "regent local up --dir cluster/",
    "regent local run --dir c -- regent-b": "regent local run --dir c -- regent-broker ",
    "regent dump-log cl": "regent dump-log cluster/",
    "regent topics --config segment.b": "regent topics --config segment.bytes=",
    "regent-broker co": "regent-broker config.properties ",
    "regent-broker f --override broker.ra": "regent-broker f --override broker.rack=",
    # Neither a topic nor an unknown command is a file.
    "regent topics --topic pl": "regent topics --topic pl",
    "regent nonsense pl": "regent nonsense pl",
}


@pytest.mark.parametrize("name", SHELLS)
def test_tab_completes(name, tmp_path, cleanup):
    prefix, home = tmp_path / "prefix", tmp_path / "home"
    run("cmake", "--install", BUILD, "--prefix", prefix)
    (home / "cluster").mkdir(parents=True)
    (home / "plan b.json").touch()
    (home / "config.properties").touch()

    words, setup = SHELLS[name]
    (tmp_path / "setup").write_text(setup + "\necho is ready\n")
    env = {"PATH": f"{prefix}/bin:/usr/bin:/bin", "HOME": str(home), "PREFIX": str(prefix)}
    shell = pexpect.spawn(
        name, words, cwd=home, env=env | {"TERM": "xterm"}, encoding="utf-8", timeout=DEADLINE
    )
    cleanup.callback(shell.close, force=True)
    shell.sendline("PS1='pro''mpt '; . ../setup")
    shell.expect("is ready")
    shell.expect("prompt ")

    def complete(typed):
        shell.send(f"{typed}\t\x14")
        shell.expect("<<(.*?)>>")
        return shell.match[1]

    assert {typed: complete(typed) for typed in COMPLETED} == COMPLETED
