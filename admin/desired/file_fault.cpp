#include "admin/desired/file_fault.h"

#include <algorithm>

#include "cluster/base/text.h"

namespace regent {

std::string to_string(const FileLine& where) {
  return printable(where.file) + (where.line > 0 ? fmt::format(":{}", where.line) : "");
}

Error error_of(FileFaults faults) {
  constexpr std::size_t most_listed = 100;
  std::ranges::stable_sort(faults, {}, &FileFault::where);
  ErrorCode code = faults.at(0).error.code;
  std::vector<std::string> lines;
  for (const auto& [where, error] : faults) {
    if (error.code == ErrorCode::invalid_input || error.code == ErrorCode::invalid_config) {
      code = error.code;
    }
    std::string line = (where.file.empty() ? "" : to_string(where) + ": ") + error.message;
    if (lines.empty() || lines.back() != line) lines.push_back(std::move(line));
  }
  const std::size_t count = lines.size();
  if (count == 1) return {code, lines.front()};
  if (count > most_listed) {
    lines.resize(most_listed);
    lines.push_back(fmt::format("and {} more", count - most_listed));
  }
  return fail(code, "{} faults:\n  {}", count, join(lines, "\n  "));
}

}  // namespace regent
