#pragma once

#include "admin/operations/roll_state.h"
#include "cli/framework/context.h"

namespace regent {

SavedAddresses way_back_to(const Context& context, const Metadata& metadata);

/// Connects as any command does. If nothing answers there, and a roll that was given the same
/// addresses stopped in the middle of a restart, it tries that cluster's other brokers.
Result<std::unique_ptr<Backend>> connect_for_roll(Context& context);

}  // namespace regent
