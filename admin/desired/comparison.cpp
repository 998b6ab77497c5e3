#include "admin/desired/comparison.h"

#include <algorithm>

#include "cluster/base/readable.h"
#include "cluster/base/text.h"

namespace regent {

void make_dry_run(AdminRequest& request) {
  std::visit(
      [](auto& typed) {
        if constexpr (requires { typed.dry_run = true; }) typed.dry_run = true;
      },
      request);
}

std::int64_t Comparison::count(DifferenceState state) const {
  return std::ranges::count(differences, state, &Difference::state);
}

std::size_t Comparison::add(Difference difference, const FileLine& where) {
  if (!where.file.empty()) difference.source = to_string(where);
  differences.push_back(std::move(difference));
  return differences.size() - 1;
}

Comparison compare(const DesiredState& desired, const PresentState& present,
                   CompareOptions options) {
  Comparison comparison;
  compare_topics(desired, present, options, comparison);
  compare_access(desired, present, options, comparison);
  std::ranges::stable_sort(comparison.steps, {}, &ApplyStep::phase);
  for (const std::string& value : options.pruning.unused()) {
    comparison.warnings.push_back(
        fmt::format("--prune {} names nothing that the cluster has and the files lack",
                    shell_word(printable(value))));
  }
  return comparison;
}

}  // namespace regent
