#pragma once

#include "cluster/log/disk/disk.h"
#include "cluster/loop/event_loop.h"

namespace regent {

/// Brings what recovery reads of each log into the kernel's caches, on several threads. Recovery
/// takes one log at a time, so on a cold disk it would wait for each of its reads in turn.
void read_logs_ahead(EventLoop& loop, Disk& disk, const std::string& directory,
                     const std::vector<DirectoryEntry>& entries);

}  // namespace regent
