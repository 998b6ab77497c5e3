#pragma once

// What a broker has counted since it started. Only its event loop writes these, so they need no
// locks or atomics.

#include <array>
#include <map>

#include "cluster/model/history.h"

namespace regent {

struct LatencyHistogram {
  static constexpr std::array<std::chrono::microseconds, 15> bounds{
      100us, 250us, 500us, 1ms, 2500us, 5ms, 10ms, 25ms, 50ms, 100ms, 250ms, 500ms, 1s, 5s, 30s};

  /// One count per bucket, not cumulative. The last bucket holds values above every bound.
  std::array<std::int64_t, bounds.size() + 1> counts{};
  /// Coarser than the clock, or a few thousand waiting fetches would overflow it within weeks.
  std::chrono::microseconds sum{};

  void add(Instant::duration taken) {
    std::size_t bucket = 0;
    while (bucket < bounds.size() && taken > bounds[bucket]) ++bucket;
    ++counts[bucket];
    sum += std::chrono::round<std::chrono::microseconds>(taken);
  }
};

/// The counters for one kind of Kafka request.
struct RequestCounters {
  std::int64_t received_bytes = 0;
  std::int64_t sent_bytes = 0;
  LatencyHistogram latency;
};

/// What this broker committed while it was the controller. Added up over the brokers, each change
/// is counted once.
struct DecisionCounters {
  std::map<Reason, std::int64_t> leader_elections;
  std::map<Reason, std::int64_t> controller_elections;
  std::int64_t isr_shrinks = 0;
  std::int64_t isr_expansions = 0;

  void add(const HistoryEvent& event) {
    if (event.kind == EventKind::leader && !event.to.empty()) ++leader_elections[event.reason];
    if (event.kind == EventKind::controller) ++controller_elections[event.reason];
    if (event.kind != EventKind::isr) return;
    if (!without(event.from, event.to).empty()) ++isr_shrinks;
    if (!without(event.to, event.from).empty()) ++isr_expansions;
  }
};

struct Counters {
  /// By API key. A key is two bytes from a client, so one that is not served must not get here.
  std::map<std::int16_t, RequestCounters> requests;
  std::int64_t replication_received_bytes = 0;
  std::int64_t replication_sent_bytes = 0;
  DecisionCounters decisions;
  LatencyHistogram commits;
};

}  // namespace regent
