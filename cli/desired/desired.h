#pragma once

#include "admin/operations/desired_plan.h"
#include "cli/framework/context.h"

namespace regent {

Command export_command();
Command diff_command();
Command apply_command();

// views.cpp

/// Each difference with its price on stdout, and the warnings on stderr.
void show_desired_plan(Context& context, const DesiredPlan& plan);
/// What `diff` and `apply` both print as JSON.
Json desired_plan_json(const DesiredPlan& plan);

}  // namespace regent
