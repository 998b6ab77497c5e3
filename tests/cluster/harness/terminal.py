"""Runs a command on a pseudo-terminal, as a person would."""

import re
from dataclasses import dataclass

import pexpect

from harness.programs import COMMAND_TIMEOUT, environment


@dataclass
class Shown:
    """What a terminal received from stdout and stderr together."""

    raw: str

    @property
    def text(self):
        """Without colours, and with only the last state of a line that was redrawn."""
        plain = re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", self.raw)
        return "\n".join(line.rpartition("\r")[2] for line in plain.split("\n"))

    @property
    def lines(self):
        return self.text.splitlines()

    def painted(self, code):
        """The pieces that have this colour, such as "1;31"."""
        return re.findall(rf"\x1b\[{code}m(.*?)\x1b\[0m", self.raw, re.DOTALL)


def on_terminal(*words, columns=80, code=0, env=None, answer=None):
    """`answer` is typed at the question that a change asks."""
    program, *arguments = map(str, words)
    variables = environment(**({"TERM": "xterm", "NO_COLOR": ""} | (env or {})))
    child = pexpect.spawn(
        program,
        arguments,
        env=variables,
        dimensions=(24, columns),
        encoding="utf-8",
        timeout=COMMAND_TIMEOUT,
    )
    with child:
        raw = ""
        if answer is not None:
            child.expect_exact("[y/N] ")
            raw = child.before + child.after
            child.sendline(answer)
        raw += child.read()
        child.wait()
    assert child.exitstatus == code, raw
    return Shown(raw.replace("\r\n", "\n"))
