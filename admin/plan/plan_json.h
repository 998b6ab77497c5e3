#pragma once

#include "cluster/model/metadata.h"

namespace regent {

/// A plan as Kafka's tool writes it: one line, without its newline, in the order given.
std::string plan_to_json(const std::vector<Assignment>& plan);

}  // namespace regent
