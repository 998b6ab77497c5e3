#pragma once

#include "cli/framework/command.h"

namespace regent {

/// A command under the name it was called by.
struct Invocation {
  std::string name;  ///< "regent local up", or "kafka-topics.sh".
  const Command* command = nullptr;
  const Twin* twin = nullptr;

  /// The command's, then the twin's.
  std::vector<Flag> own_flags() const;
  /// Those of its common options, but for any that it declares itself.
  std::vector<Flag> common_flags() const;
};

}  // namespace regent
