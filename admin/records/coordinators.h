#pragma once

#include "admin/records/retrying_client.h"

namespace regent {

using GroupNames = std::set<std::string>;

/// The error for a group that does not exist.
Error no_such_group(const std::string& group);

/// Looking for a coordinator makes a cluster create its offsets topic, which only a commit should.
enum class OffsetsTopic { must_exist, may_be_created };

/// Why a group's coordinator could not be found.
struct GroupRefusal {
  Error error;
  bool may_pass = false;
};

struct Coordinators {
  std::map<BrokerId, std::vector<std::string>> groups_at;
  std::map<std::string, GroupRefusal> refusals;
};

Coordinators find_coordinators(KafkaClient& client, const GroupNames& groups, OffsetsTopic topic);

/// Calls `ask(broker, groups)` for each coordinator until every group in `tally` is settled. `ask`
/// must record the answers in `tally`, and return the error if its call fails.
template <class Value, class Ask>
Answers<std::string, Value> ask_coordinators(KafkaClient& client, Tally<std::string, Value>& tally,
                                             OffsetsTopic topic, const Ask& ask) {
  while (tally.next_round()) {
    const Coordinators found = find_coordinators(client, tally.open(), topic);
    for (const auto& [group, refusal] : found.refusals) {
      refusal.may_pass ? tally.postpone(group, refusal.error) : tally.settle(group, refusal.error);
    }
    for (const auto& [broker, groups] : found.groups_at) {
      const Status asked = ask(broker, groups);
      if (asked) continue;
      for (const std::string& group : groups) tally.failed(group, asked.error());
    }
  }
  return tally.take();
}

}  // namespace regent
