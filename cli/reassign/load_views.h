#pragma once

// The flags and the views of a plan by load, for every command that makes one.

#include "admin/plan/plan.h"
#include "cli/framework/context.h"

namespace regent {

namespace balance_flags {
constexpr TextFlag band{"--band", "PERCENT",
                        "How far from its share a broker may be (default: 9%; 2% for bytes)"};
constexpr TextFlag max_bytes{"--max-bytes", "SIZE", "Copy at most this much, as in 500GiB"};
}  // namespace balance_flags

/// Sets the goal's band and max_bytes from the flags that were given.
Status read_balance_flags(const Arguments& args, Goal& goal);

/// On stderr: the cost beside its lower bound, the furthest broker on each measure, and each
/// broker's load before and after. Needs `plan.load`. It leaves the warnings to the caller.
void show_load_plan(Context& context, const Plan& plan);

/// `summary`, `load` if there is one, and `warnings`: the rest for print_plans_json().
Json plan_details(const Plan& plan);

}  // namespace regent
