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
  lists.state_rate(name, std::nullopt);
  return {without(before[0], others[0]), without(before[1], others[1])};
}

/// The brokers whose rates Regent set, and those that these moves had and no other move needs.
BrokersBySide brokers_to_release(const RateUsers& users, const ThrottleJournal& journal,
                                 const BrokersBySide& unlisted) {
  const BrokersBySide noted{journal.brokers_with(throttle_sides[0].rate_key),
                            journal.brokers_with(throttle_sides[1].rate_key)};
  // Where Regent did not set the rates, Kafka's own tool may have, and it sets both.
  const BrokerList unnoted = without(united(unlisted[0], unlisted[1]), united(noted[0], noted[1]));
  BrokersBySide brokers = noted;
  for (const std::size_t side : both_sides) {
    for (const BrokerId id : without(united(unlisted[side], unnoted), noted[side])) {
      const auto used = users.find({id, side});
      if (used == users.end() || used->second.running.empty()) brokers[side].push_back(id);
    }
  }
  return brokers;
}

/// A move that has stated its rate once keeps that up to date, which spares it a write of the list
/// each time that another run begins or ends.
void state_rates(ThrottleLists& lists, const std::set<TopicPartition>& moves, std::int64_t rate,
                 bool gave_way) {
  std::set<TopicPartition> stating;
  for (const TopicPartition& name : moves) {
    const bool is_stated = lists.stated_rate(name).has_value();
    if (!is_stated && (!gave_way || lists.listed(name)[1].empty())) continue;
    lists.state_rate(name, rate);
    stating.insert(name);
  }
  // Without room in its list, a move is taken for the owner of the rate, which is never too fast.
  const std::map<std::string, ConfigEdits> edits = lists.edits();
  std::set<std::string> full;
  for (const auto& [topic, own] : edits) {
    if (!check_value_sizes(own)) full.insert(topic);
  }
  for (const TopicPartition& name : stating) {
    if (full.contains(name.topic)) lists.state_rate(name, std::nullopt);
  }
}

Result<ThrottleJournal> journal_of(KafkaSession& session) {
  return ThrottleJournal::load(session.client().cluster_id(), session.throttle_journal);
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
                    "{} removes that",
                    id, session.throttle_journal ? "this server" : "`regent reassign --verify`"));
  }
}

}  // namespace

Status set_throttles(KafkaSession& session, const Snapshot& snapshot,
                     const std::vector<Assignment>& moves, std::int64_t rate) {
  REGENT_TRY(require_known(snapshot, Withheld::topic_configs));
  REGENT_ASSIGN(journal, journal_of(session));
  ThrottleLists lists(snapshot.metadata);
  BrokersBySide involved;
  std::set<TopicPartition> names;
  // Brokers already throttled for these moves, as by Kafka's tool or by Regent on another host.
  BrokersBySide throttled_already;
  for (const Assignment& line : moves) {
    const PartitionState& state = *snapshot.metadata.partition(line.name());
    const BrokerList sources = without(state.replicas, state.adding());
    BrokersBySide listed{sources, without(line.replicas, sources)};
    names.insert(line.name());
    if (listed[1].empty()) continue;
    add_sides(involved, listed);
    const BrokersBySide before = lists.listed(line.name());
    const BrokersBySide others = listed_by_others(lists, journal, line.name());
    add_sides(throttled_already, {without(before[0], others[0]), without(before[1], others[1])});
    if (others != BrokersBySide()) journal.note({line.name(), others[0], others[1]});
    add_sides(listed, others);
    lists.replace(line.name(), listed);
  }
  for (const auto& [topic, own] : lists.edits()) {
    const Status fits = check_value_sizes(own);
    if (fits) continue;
    return fail(ErrorCode::invalid_input,
                "topic '{}': {}. With --wait only a batch is listed at a time", printable(topic),
                fits.error().message);
  }
  REGENT_ASSIGN(rates,
                ThrottleRates::read(session, snapshot, involved, lists.users(names), journal));
  bool gave_way = false;
  for (const std::size_t side : both_sides) {
    for (const BrokerId id : involved[side]) {
      // Skip a source that does not answer: the target's rate still limits the copy.
      if (!rates.answered(id) && side == 0) continue;
      if (!rates.answered(id)) return unthrottled_target(id);
      if (rates.claim(id, side, rate, contains(throttled_already[side], id))) gave_way = true;
    }
  }
  state_rates(lists, names, rate, gave_way);
  // Write the journal, then lists, then rates, so that an interrupted run can always be undone.
  if (const Status saved = journal.save(); !saved && journal.keeps_settings_of_others()) {
    return fail(saved.error().code, "cannot note the throttles to put back afterwards: {}",
                saved.error().message);
  }
  REGENT_TRY(lists.write(session.client()));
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
  REGENT_ASSIGN(journal, journal_of(session));
  ThrottleLists lists(snapshot.metadata);
  std::set<TopicPartition> lifted;
  BrokersBySide unlisted;
  for (const TopicPartition& name : partitions) {
    const PartitionState* state = snapshot.metadata.partition(name);
    if (state == nullptr) journal.forget(name);
    if (state == nullptr || (state->reassignment && which == Lift::at_rest)) continue;
    lifted.insert(name);
    add_sides(unlisted, take_off_lists(lists, journal, name));
  }
  RateUsers users = lists.users(lifted);
  const BrokersBySide freed = brokers_to_release(users, journal, unlisted);
  const BrokersBySide shared = lists.brokers();
  REGENT_ASSIGN(rates, ThrottleRates::read(session, snapshot, freed, std::move(users), journal));
  for (const std::size_t side : both_sides) {
    for (const BrokerId id : freed[side]) {
      if (!rates.answered(id) || rates.release(id, side, contains(unlisted[side], id))) continue;
      rates.remove_unless_shared(id, throttle_sides[side].rate_key, contains(shared[side], id));
    }
  }
  // Restore the rates before the lists: after an interruption, the lists lead to the rates.
  REGENT_ASSIGN(changed, rates.write());
  REGENT_TRY(lists.write(session.client()));

  ReleasedThrottles released{.brokers = changed};
  for (const auto& entry : lists.edits()) released.topics.push_back(entry.first);
  for (const TopicPartition& name : lifted) journal.forget(name);
  for (const std::size_t side : both_sides) {
    for (const BrokerId id : among(freed[side], unlisted[side])) {
      if (rates.answered(id) || journal.rate(id, throttle_sides[side].rate_key) == nullptr)
        continue;
      released.out_of_reach = united(std::move(released.out_of_reach), {id});
    }
  }
  if (const Status saved = journal.save(); !saved) session.warn(saved.error().message);
  warn_of_rates_left(session, released.out_of_reach);
  return released;
}

}  // namespace regent
