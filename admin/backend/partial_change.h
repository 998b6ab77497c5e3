#pragma once

#include "admin/backend/polling.h"

namespace regent {

/// For the outcome of a change of which a step may have been taken already. An error that promises
/// that nothing was changed, and invites another try, becomes outcome_unknown.
template <class Outcome>
Outcome perhaps_partly_made(Outcome outcome) {
  if (outcome) return outcome;
  const ErrorCode code = outcome.error().code;
  if (!is_transient(code) || code == ErrorCode::outcome_unknown || code == ErrorCode::timed_out) {
    return outcome;
  }
  return fail(ErrorCode::outcome_unknown,
              "the change was begun, and may be partly made; check before repeating it. Its last "
              "step failed: {}",
              outcome.error().message);
}

}  // namespace regent
