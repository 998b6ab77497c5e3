#pragma once

#include <deque>
#include <vector>

#include "cluster/model/history.h"

namespace regent {

/// Adds events to a history, dropping the oldest beyond history_limit.
void append_history(std::deque<HistoryEvent>& history, const std::vector<HistoryEvent>& events);

/// Writes one decision's events to the broker's log: the first few, as there may be thousands.
void log_events(const std::vector<HistoryEvent>& events);

}  // namespace regent
