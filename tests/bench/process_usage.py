"""What a process or thread has used, from its folder in /proc."""

import os
from pathlib import Path


def cpu_seconds(folder):
    fields = Path(folder, "stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_bytes(folder, field):
    """VmRSS is the present size, and VmHWM the peak."""
    words = Path(folder, "status").read_text().split()
    return int(words[words.index(f"{field}:") + 1]) * 1024
