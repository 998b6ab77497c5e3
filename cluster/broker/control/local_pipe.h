#pragma once

#include "cluster/loop/event_loop.h"
#include "cluster/loop/network.h"

namespace regent {

/// Two connections joined in memory. A controller's own broker has its session over one, so it is
/// treated like any other without having to reach its own advertised address.
std::pair<std::unique_ptr<Connection>, std::unique_ptr<Connection>> make_local_pipe(
    EventLoop& loop);

}  // namespace regent
