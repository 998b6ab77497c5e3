#pragma once

// The reading half of `export`, `diff` and `apply`. Nothing here changes a cluster.

#include "admin/desired/comparison.h"
#include "admin/operations/price.h"
#include "admin/plan/summary.h"

namespace regent {

/// Adds to a snapshot the cluster's access, if that is wanted, and which topics are hidden: of
/// those in `desired`, or if that is null of the snapshot's. With no backend, neither is known.
Result<PresentState> read_present_state(Backend* backend, Snapshot snapshot,
                                        const DesiredState* desired, bool with_access);

struct DesiredPlan {
  Comparison comparison;
  Price price;
  /// For each item of the price, the position of the difference that it follows from, if one.
  std::vector<std::optional<std::size_t>> priced;
  std::optional<PlanSummary> moves;  ///< Of the moves that are yet to start.
};

/// Compares, prices, and fills in the passwords. A plan that would cost this client its own access
/// has a fault. `snapshot` should have statuses. `backend` is null for a saved one.
Result<DesiredPlan> plan_desired_state(Backend* backend, Snapshot snapshot,
                                       const DesiredState& desired, CompareOptions options,
                                       const std::map<CredentialId, std::string>& passwords);

/// Adds a fault for each step that this client would not be allowed to take, as far as the cluster
/// tells, and for any change of access that the cluster refuses in a dry run. A client of an admin
/// URL may have no login for the Kafka ports.
Status check_permissions(Backend& backend, Comparison& comparison, bool has_kafka_login);

}  // namespace regent
