import re
import threading
import time

# Long enough for a loaded machine. A test that passes never waits this long.
DEADLINE = 60.0
_POLL_INTERVAL = 0.1


def wait_until(condition, what="the condition", timeout=DEADLINE):
    """Polls `condition` and returns its first true value. A failed assertion means "not yet"."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            last = condition()
            if last:
                return last
        except AssertionError as error:
            last = error
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout:g} s for {what}; last saw: {last}")
        time.sleep(_POLL_INTERVAL)


def wait_for_line(process, stream, pattern):
    """Reads a Popen's stdout or stderr up to a line that matches. At the deadline it is killed."""
    watchdog = threading.Timer(DEADLINE, process.kill)
    watchdog.start()
    try:
        found = any(re.search(pattern, line) for line in stream)
    finally:
        watchdog.cancel()
    assert found, f"{process.args} printed no line with {pattern!r}"


def holds_for(seconds, condition, what="the condition"):
    """Asserts that `condition` stays true, to show that something does not happen."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        assert condition(), f"{what} stopped holding"
        time.sleep(_POLL_INTERVAL)
