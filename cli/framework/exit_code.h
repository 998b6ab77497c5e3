#pragma once

#include "cluster/base/result.h"

namespace regent {

enum class ExitCode {
  ok = 0,  ///< Done, healthy, or (without --wait) started.
  failed = 1,
  usage = 2,       ///< Bad usage or a bad input file; nothing changed.
  unfinished = 3,  ///< Run it again.
  problem = 4,     ///< One was found, or the action was refused before it began.
  unreachable = 5,
  unsupported = 6,
};

ExitCode exit_code_for(ErrorCode code);

}  // namespace regent
