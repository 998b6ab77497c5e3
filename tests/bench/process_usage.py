"""What a process or thread may use, and what it has used."""

import os
import resource
import time
from pathlib import Path


def allow_all_open_files():
    """For this process and its children, since Kafka keeps a file open for each replica."""
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))


def cpu_seconds(folder):
    fields = Path(folder, "stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def exact_cpu_seconds(pid):
    """Of a whole process, from its CPU clock, whose id Linux derives from the pid in this way."""
    return time.clock_gettime(~pid << 3 | 2)


def children_cpu_seconds():
    """Of this process's children that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def resident_bytes(folder, field):
    """VmRSS is the present size, and VmHWM the peak."""
    words = Path(folder, "status").read_text().split()
    return int(words[words.index(f"{field}:") + 1]) * 1024
