#pragma once

#include "admin/operations/price.h"
#include "cli/framework/context.h"

namespace regent {

/// Shows on stderr what the requests would destroy and, unless that is nothing, asks for a yes.
/// A request that the cluster would refuse is refused first. `other_reason` is a sentence, and
/// makes it ask even if nothing is destroyed. `snapshot` should have statuses, or the bytes stay
/// unknown. `price` is set either way.
Status agree_to_price(Context& context, const Snapshot& snapshot,
                      const std::vector<AdminRequest>& requests, Price& price,
                      const std::optional<std::string>& other_reason = {});

/// Reports why agree_to_price() failed, with the price in the JSON.
ExitCode refuse_at_price(Context& context, const Error& error, const Price& price);

}  // namespace regent
