#include "admin/operations/remedies.h"

#include "admin/operations/elections.h"

namespace regent {
namespace {

Status take_way_out(Backend& backend, const WayOut& way) {
  for (const AdminRequest& request : way.requests) {
    REGENT_ASSIGN(reply, backend.submit(request));
    const auto* elections = std::get_if<Elections>(&reply);
    if (elections == nullptr) continue;
    for (const ElectionOutcome& outcome : elections->partitions) {
      if (!has_failed(outcome)) continue;
      return fail(ErrorCode::failed, "{}-{}: {}", outcome.topic, outcome.partition,
                  outcome.message);
    }
  }
  return {};
}

}  // namespace

bool is_automatic(const WayOut& way) { return way.lossless && !way.requests.empty(); }

std::vector<Remedy> apply_remedies(Backend* backend, const std::vector<Finding>& findings) {
  std::vector<Remedy> remedies;
  for (const Finding& finding : findings) {
    for (const WayOut& way : finding.options) {
      if (!is_automatic(way)) continue;
      Remedy& remedy = remedies.emplace_back(Remedy{finding.code, way.description});
      if (backend == nullptr) continue;
      const Status taken = take_way_out(*backend, way);
      remedy.applied = taken.ok();
      if (!taken) remedy.error = taken.error();
    }
  }
  return remedies;
}

}  // namespace regent
