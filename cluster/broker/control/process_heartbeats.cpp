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
  const bool is_stalled = beats_since_tick_++ > 1;
  const bool is_excused = is_stalled && excused_ < longest_excused_stall;
  if (is_excused) excused_ += interval;
  if (!is_stalled) excused_ = std::max<Duration>(excused_ - interval, 0ms);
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
