#include "admin/plan/plan.h"

#include "admin/plan/log_dir_moves.h"
#include "cluster/base/json.h"

namespace regent {

std::string plan_to_json(const std::vector<Assignment>& plan) { return plan_to_json(plan, {}); }

std::string plan_to_json(const std::vector<Assignment>& plan, const LogDirPlan& log_dirs) {
  std::string text = R"({"version":1,"partitions":[)";
  for (const Assignment& line : plan) {
    if (&line != &plan.front()) text += ',';
    text += fmt::format(R"({{"topic":{},"partition":{},"replicas":[{}],"log_dirs":[)",
                        dump_json(line.topic), line.partition, to_string(line.replicas));
    for (std::size_t at = 0; at < line.replicas.size(); ++at) {
      if (at > 0) text += ',';
      const auto named = log_dirs.empty()
                             ? log_dirs.end()
                             : log_dirs.find({line.topic, line.partition, line.replicas[at]});
      text += named == log_dirs.end() ? R"("any")" : dump_json(named->second);
    }
    text += "]}";
  }
  return text + "]}";
}

}  // namespace regent
