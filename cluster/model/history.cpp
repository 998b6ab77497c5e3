#include "cluster/model/history.h"

namespace regent {

bool HistoryFilter::matches(const HistoryEvent& event) const {
  if (since && event.time < *since) return false;
  // Anything may have happened in a gap, to any partition or broker.
  if (event.kind == EventKind::gap) return true;
  if (topic && event.topic != topic) return false;
  if (partition && event.partition != partition) return false;
  if (!broker || event.broker == broker) return true;
  return contains(event.from, *broker) != contains(event.to, *broker);
}

}  // namespace regent
