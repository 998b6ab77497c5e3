#include "admin/plan/plan.h"

#include "cluster/base/json.h"

namespace regent {

std::string plan_to_json(const std::vector<Assignment>& plan) {
  std::string text = R"({"version":1,"partitions":[)";
  for (const Assignment& line : plan) {
    if (&line != &plan.front()) text += ',';
    text += fmt::format(R"({{"topic":{},"partition":{},"replicas":[{}],"log_dirs":[)",
                        dump_json(line.topic), line.partition, to_string(line.replicas));
    for (std::size_t at = 0; at < line.replicas.size(); ++at) {
      text += at == 0 ? R"("any")" : R"(,"any")";
    }
    text += "]}";
  }
  return text + "]}";
}

}  // namespace regent
