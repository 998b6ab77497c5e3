#include "cluster/model/history.h"

namespace regent {

bool HistoryFilter::matches(const HistoryEvent& event) const {
  if (topic && event.topic != topic) return false;
  if (partition && event.partition != partition) return false;
  if (since && event.time < *since) return false;
  if (!broker || event.broker == broker) return true;
  return contains(event.from, *broker) != contains(event.to, *broker);
}

}  // namespace regent
