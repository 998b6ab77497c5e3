#pragma once

#include "admin/input/offset_files.h"
#include "admin/records/group_offsets.h"
#include "cli/framework/context.h"

namespace regent {

/// Says how many offsets each group loses and how much it has yet to read, and asks for a yes.
/// `action` is a sentence.
Status agree_to_lose_offsets(Context& context, const RetryingClient& kafka, const ResetFile& lost,
                             std::string_view action);

/// Prints a command that commits these offsets again.
void note_restoring_offsets(Context& context, const ResetFile& offsets);

}  // namespace regent
