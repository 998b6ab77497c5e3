#include "cluster/broker/control/process_heartbeats.h"

namespace regent {

void ProcessHeartbeats::send_to(std::vector<Endpoint> watchers, Bytes hello) {
  loop_.post([this, watchers = std::move(watchers), hello = std::move(hello)] {
    if (std::exchange(hello_, hello) != hello) connections_.clear();
    std::erase_if(connections_, [&](const auto& entry) {
      return std::ranges::count(watchers, entry.first) == 0;
    });
    for (const Endpoint& watcher : watchers) connections_.try_emplace(watcher);
    beat();
  });
}

void ProcessHeartbeats::beat() {
  const Duration stall = beats_since_tick_++ * interval;
  const bool is_excused = stall > interval && stall <= longest_excused_stall;
  for (auto& entry : connections_) {
    std::unique_ptr<Connection>& connection = entry.second;
    if (connection == nullptr) {
      connection = network_.connect(entry.first);
      connection->start({.on_frame = [](const Bytes&) {},
                         .on_close = [&connection](CloseReason) { connection.reset(); }});
      connection->send(hello_);
    } else if (connection->unsent_bytes() == 0) {
      connection->send(Bytes(is_excused ? stalled_beat : ticking_beat));
    }
  }
  next_beat_ = connections_.empty() ? nullptr : loop_.after(interval, [this] { beat(); });
}

}  // namespace regent
