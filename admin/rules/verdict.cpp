#include "admin/rules/verdict.h"

#include "admin/rules/rules.h"
#include "admin/snapshot/capabilities.h"
#include "admin/wording/wording.h"
#include "cluster/base/text.h"

namespace regent {

LossVerdict foresee_loss(const Snapshot& snapshot, const BrokerList& lost) {
  const auto rules = rules_of(snapshot);
  LossVerdict verdict{rules->impact_of_losing(lost), rules->doubts_about_losing(lost)};
  if (snapshot.stale) {
    verdict.doubts.emplace_back(
        "No controller is answering, so no leader would be replaced, and the ISRs may be out of "
        "date.");
  }
  if (const BrokerList silent = without(snapshot.unreachable, lost); !silent.empty()) {
    verdict.doubts.push_back(fmt::format("{} still {} as up, but did not answer.",
                                         capitalised(name_brokers(silent)),
                                         agreeing(silent, "counts", "count")));
  }
  for (const Withheld part : {Withheld::topic_configs, Withheld::log_dirs}) {
    if (!snapshot.withheld.contains(part)) continue;
    verdict.doubts.push_back(capitalised(describe_withheld(part)) + ".");
  }
  return verdict;
}

std::string summarise_harm(const BrokerList& brokers, const LossVerdict& verdict) {
  const Impact& impact = verdict.impact;
  if (impact.safe()) {
    std::string doubts = join(verdict.doubts, " ");
    if (doubts.ends_with('.')) doubts.pop_back();
    return fmt::format("it cannot be told whether stopping {} is safe. {}", name_brokers(brokers),
                       doubts);
  }
  std::vector<std::string> harms;
  if (!impact.offline.empty()) {
    harms.push_back(
        fmt::format("take {} offline", counted(std::ssize(impact.offline), "partition")));
  }
  if (!impact.under_min_isr.empty()) {
    harms.push_back(fmt::format("stop acks=all writes to {}",
                                counted(std::ssize(impact.under_min_isr), "partition")));
  }
  if (impact.quorum_lost) harms.emplace_back("leave the metadata quorum without a majority");
  return fmt::format("stopping {} would {}", name_brokers(brokers), join(harms, " and "));
}

}  // namespace regent
