#include "admin/backend/kafka/throttles.h"

#include "admin/backend/kafka/throttle_rates.h"
#include "admin/snapshot/capabilities.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

void add_sides(BrokersBySide& all, const BrokersBySide& more) {
  for (const std::size_t side : both_sides) all[side] = united(std::move(all[side]), more[side]);
}

/// The replicas of a partition that are listed for some reason other than a move.
BrokersBySide listed_by_others(const ThrottleLists& lists, const ThrottleJournal& journal,
                               const TopicPartition& name) {
  BrokersBySide listed = lists.listed(name);
  if (const NotedReplicas* noted = journal.replicas(name)) {
    return {among(listed[0], noted->leaders), among(listed[1], noted->followers)};
  }
  return lists.is_listed_for_a_move(name) ? BrokersBySide() : listed;
}

/// Leaves a partition with the replicas that others listed. Gives the brokers that it took off.
BrokersBySide take_off_lists(ThrottleLists& lists, const ThrottleJournal& journal,
                             const TopicPartition& name) {
  const BrokersBySide before = lists.listed(name);
  const BrokersBySide others = listed_by_others(lists, journal, name);
  lists.replace(name, others);
  return {without(before[0], others[0]), without(before[1], others[1])};
}

/// The brokers whose rates Regent or these moves set, and that no throttled move needs any more.
BrokersBySide freed_brokers(const ThrottleLists& lists, const ThrottleJournal& journal,
                            const BrokersBySide& unlisted, const std::set<TopicPartition>& lifted) {
  const BrokersBySide needed = lists.brokers_where([&](const auto& name, const auto& state) {
    return state.reassignment && !lifted.contains(name);
  });
  const BrokersBySide noted{journal.brokers_with(throttle_sides[0].rate_key),
                            journal.brokers_with(throttle_sides[1].rate_key)};
  // Where Regent did not set the rates, Kafka's own tool may have, and it sets both.
  const BrokerList unnoted = without(united(unlisted[0], unlisted[1]), united(noted[0], noted[1]));
  BrokersBySide freed;
  for (const std::size_t side : both_sides) {
    freed[side] = without(united(united(unlisted[side], unnoted), noted[side]), needed[side]);
  }
  return freed;
}

Error unthrottled_target(BrokerId broker) {
  return fail(ErrorCode::broker_down,
              "broker {} is to receive copies but does not answer, so it cannot be given the "
              "throttle; nothing was started",
              broker);
}

void warn_of_rates_left(KafkaSession& session, const BrokerList& brokers) {
  for (const BrokerId id : brokers) {
    session.warn(
        fmt::format("broker {} is down, so it keeps its throttle rate; once it is back, "
                    "`regent reassign --verify` removes that",
                    id));
  }
}

}  // namespace

Status set_throttles(KafkaSession& session, const Snapshot& snapshot,
                     const std::vector<Assignment>& moves, std::int64_t rate) {
  REGENT_TRY(require_known(snapshot, Withheld::topic_configs));
  REGENT_ASSIGN(journal, ThrottleJournal::load(session.client().cluster_id()));
  ThrottleLists lists(snapshot.metadata);
  BrokersBySide involved;
  // Brokers already throttled for these moves, as by Kafka's tool or by Regent on another host.
  BrokersBySide throttled_already;
  for (const Assignment& line : moves) {
    const PartitionState& state = *snapshot.metadata.partition(line.name());
    const BrokerList sources = without(state.replicas, state.adding());
    BrokersBySide listed{sources, without(line.replicas, sources)};
    if (listed[1].empty()) continue;
    add_sides(involved, listed);
    const BrokersBySide before = lists.listed(line.name());
    const BrokersBySide others = listed_by_others(lists, journal, line.name());
    add_sides(throttled_already, {without(before[0], others[0]), without(before[1], others[1])});
    if (others != BrokersBySide()) journal.note({line.name(), others[0], others[1]});
    add_sides(listed, others);
    lists.replace(line.name(), listed);
  }
  const std::map<std::string, ConfigEdits> edits = lists.edits();
  for (const auto& [topic, own] : edits) {
    const Status fits = check_value_sizes(own);
    if (fits) continue;
    return fail(ErrorCode::invalid_input,
                "topic '{}': {}. With --wait only a batch is listed at a time", printable(topic),
                fits.error().message);
  }
  REGENT_ASSIGN(rates, ThrottleRates::read(session, snapshot, involved, journal));
  for (const std::size_t side : both_sides) {
    for (const BrokerId id : involved[side]) {
      // Skip a source that does not answer: the target's rate still limits the copy.
      if (!rates.answered(id) && side == 0) continue;
      if (!rates.answered(id)) return unthrottled_target(id);
      rates.claim(id, throttle_sides[side].rate_key, std::to_string(rate),
                  contains(throttled_already[side], id));
    }
  }
  // Write the journal, then lists, then rates, so that an interrupted run can always be undone.
  if (const Status saved = journal.save(); !saved && journal.keeps_settings_of_others()) {
    return fail(saved.error().code, "cannot note the throttles to put back afterwards: {}",
                saved.error().message);
  }
  REGENT_TRY(edit_resources(session.client(), ConfigScope::topic, edits, false));
  REGENT_TRY(rates.write());
  for (const BrokerId id : involved[1]) {
    if (!rates.answered(id)) return unthrottled_target(id);
  }
  return {};
}

Result<ReleasedThrottles> lift_throttles(KafkaSession& session,
                                         const std::vector<TopicPartition>& partitions,
                                         Lift which) {
  REGENT_ASSIGN(snapshot, read_before_changing(session));
  REGENT_TRY(require_known(snapshot, Withheld::reassignments));
  REGENT_ASSIGN(journal, ThrottleJournal::load(session.client().cluster_id()));
  ThrottleLists lists(snapshot.metadata);
  std::set<TopicPartition> lifted;
  BrokersBySide unlisted;
  for (const TopicPartition& name : partitions) {
    const PartitionState* state = snapshot.metadata.partition(name);
    if (state == nullptr || (state->reassignment && which == Lift::at_rest)) continue;
    lifted.insert(name);
    add_sides(unlisted, take_off_lists(lists, journal, name));
  }
  const BrokersBySide freed = freed_brokers(lists, journal, unlisted, lifted);
  const BrokersBySide shared = lists.brokers_where([](const auto&, const auto&) { return true; });
  REGENT_ASSIGN(rates, ThrottleRates::read(session, snapshot, freed, journal));
  for (const std::size_t side : both_sides) {
    const std::string& key = throttle_sides[side].rate_key;
    for (const BrokerId id : freed[side]) {
      if (!rates.answered(id)) continue;
      if (!rates.put_back(id, key)) rates.remove_unless_shared(id, key, contains(shared[side], id));
    }
  }
  // Restore the rates before the lists: after an interruption, the lists lead to the rates.
  REGENT_ASSIGN(changed, rates.write());
  const std::map<std::string, ConfigEdits> edits = lists.edits();
  REGENT_TRY(edit_resources(session.client(), ConfigScope::topic, edits, true));

  ReleasedThrottles released{.brokers = changed};
  for (const auto& entry : edits) released.topics.push_back(entry.first);
  for (const TopicPartition& name : lifted) journal.forget(name);
  for (const std::size_t side : both_sides) {
    const std::string& key = throttle_sides[side].rate_key;
    for (const BrokerId id : freed[side]) {
      if (rates.answered(id)) {
        journal.forget(id, key);
      } else if (journal.rate(id, key) != nullptr && contains(unlisted[side], id)) {
        released.out_of_reach = united(std::move(released.out_of_reach), {id});
      }
    }
  }
  if (const Status saved = journal.save(); !saved) session.warn(saved.error().message);
  warn_of_rates_left(session, released.out_of_reach);
  return released;
}

}  // namespace regent
