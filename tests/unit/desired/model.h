#pragma once

#include "admin/desired/comparison.h"

namespace regent {

/// Live brokers 1, 2, ... in these racks, and an authorizer that takes the client for User:ops.
PresentState empty_cluster(ClusterKind kind, const std::vector<std::string>& racks);
void put_topic(PresentState& present, const std::string& name, const std::vector<BrokerList>& lists,
               const ConfigMap& configs = {});
/// Changes the model as a cluster would. Moves end at once.
void play_request(PresentState& present, const AdminRequest& request);

/// The files must have no fault.
DesiredState desired_from(const std::string& text);
CompareOptions pruning_of(const std::vector<std::string>& values);
/// Empty if there is none.
std::string faults_in(const Comparison& comparison);

}  // namespace regent
