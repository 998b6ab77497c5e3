#pragma once

#include "cli/framework/context.h"

namespace regent {

/// The flags by which `history` and `logs` select, and the filter that they make.
std::vector<Flag> history_filter_flags();
Result<HistoryFilter> read_history_filter(const Arguments& args);

/// A table with a line for each event.
std::string history_text(const std::vector<HistoryEvent>& events);
/// The document of schemas/history.schema.json.
Json history_json(const std::vector<HistoryEvent>& events);

}  // namespace regent
