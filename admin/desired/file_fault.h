#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cluster/base/result.h"

namespace regent {

/// Where a file says something. With no file, it comes from the command line.
struct FileLine {
  std::string file;
  std::int32_t line = 0;  ///< From 1; 0 stands for the whole file.
  auto operator<=>(const FileLine&) const = default;
};

/// "topics/orders.yaml:12"
std::string to_string(const FileLine& where);

/// Something in the files that is wrong, or that the cluster would refuse.
struct FileFault {
  FileLine where;
  Error error;
};

using FileFaults = std::vector<FileFault>;

/// Lists the faults by file and line. Its code is that of a wrong file if there is one, and
/// otherwise the first refusal's. `faults` must not be empty.
Error error_of(FileFaults faults);

}  // namespace regent
