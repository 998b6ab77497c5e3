#include <algorithm>
#include <numeric>

#include "admin/desired/comparison.h"
#include "admin/desired/replica_targets.h"
#include "admin/desired/topic_rehearsal.h"
#include "admin/plan/summary.h"
#include "admin/rules/rules.h"
#include "admin/snapshot/views.h"
#include "admin/wording/wording.h"
#include "cluster/base/text.h"
#include "cluster/controller/lookup.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

/// Kafka refuses two names that differ only in '.' and '_'.
std::string folded_name(std::string name) {
  std::ranges::replace(name, '.', '_');
  return name;
}

/// "3", or "2-3" if the partitions differ.
std::string factor_in_words(const std::set<std::size_t>& factors) {
  return factors.size() == 1 ? std::to_string(*factors.begin())
                             : fmt::format("{}-{}", *factors.begin(), *factors.rbegin());
}

/// A change of one topic's configs, and the position of each key's difference.
struct ConfigDelta {
  AlterConfigs change;
  std::map<std::string, std::size_t> differences;

  bool is_empty() const { return change.set.empty() && change.remove.empty(); }
  /// Moves the key's part of the change into a delta of its own.
  ConfigDelta extract(const std::string& key) {
    ConfigDelta part{{.name = change.name}};
    part.change.set.insert(change.set.extract(key));
    if (std::erase(change.remove, key) > 0) part.change.remove = {key};
    part.differences.insert(differences.extract(key));
    return part;
  }
};

/// The moves of one topic.
struct TopicMoves {
  std::vector<Assignment> to_start;
  std::optional<std::size_t> difference;  ///< Set also if they are all under way.
  FileLine where;
};

class TopicComparer {
 public:
  TopicComparer(const DesiredState& desired, const PresentState& present, CompareOptions& options,
                Comparison& comparison)
      : desired_(desired),
        present_(present),
        metadata_(present.snapshot.metadata),
        options_(options),
        comparison_(comparison),
        rehearsal_(present.snapshot, comparison),
        targets_(replica_targets(desired, present, comparison.gaps)) {
    for (const auto& entry : metadata_.topics) folded_[folded_name(entry.first)] = entry.first;
  }

  void run() {
    for (const auto& [name, wanted] : desired_.topics) {
      if (wanted.is_paused) continue;
      if (present_.hidden_topics.contains(name)) {
        refuse(wanted.where,
               fail(ErrorCode::not_authorized,
                    "this client may not see topic {}; it needs Describe and DescribeConfigs on it",
                    name));
        continue;
      }
      rehearsal_.begin(name, wanted);
      const Topic* topic = metadata_.topic(name);
      topic != nullptr ? update(*topic, wanted) : create(name, wanted);
    }
    remove_other_topics();
    add_moves_step();
    check_cluster_has_room();
    rehearsal_.finish();
  }

 private:
  void refuse(const FileLine& where, Error error, std::optional<std::size_t> difference = {}) {
    comparison_.faults.push_back({where, std::move(error)});
    if (difference) comparison_.differences[*difference].state = DifferenceState::refused;
  }

  /// Null if the cluster is to choose, or if the topic cannot be placed.
  const std::vector<BrokerList>* lists_of(const std::string& name) const {
    const auto found = targets_.find(name);
    return found != targets_.end() && found->second ? &*found->second : nullptr;
  }

  const Error* placing_error(const std::string& name) const {
    const auto found = targets_.find(name);
    return found != targets_.end() && !found->second ? &found->second.error() : nullptr;
  }

  void create(const std::string& name, const DesiredTopic& wanted) {
    if (is_internal_topic(name)) {
      comparison_.warnings.push_back(
          fmt::format("{} does not exist yet; the cluster makes it when a client needs it", name));
      return;
    }
    CreateTopic request{.topic = name};
    std::vector<std::string> parts;
    if (wanted.partitions) {
      request.partitions = wanted.partitions->value;
      parts.push_back(counted(*request.partitions, "partition"));
    }
    if (wanted.replicas) {
      request.replication_factor = wanted.replicas->value;
      parts.push_back(counted(*request.replication_factor, "replica"));
    }
    for (const auto& [key, declared] : wanted.configs) {
      request.configs[key] = declared.value;
      parts.push_back(key + "=" + declared.value);
    }
    const std::size_t at = comparison_.add(
        {.action = DifferenceAction::add, .name = name, .to = join(parts, ", ")}, wanted.where);
    if (const auto [other, is_new] = folded_.emplace(folded_name(name), name); !is_new) {
      refuse(wanted.where,
             fail(ErrorCode::invalid_input,
                  "topic {} collides with {}, since Kafka's metrics do not tell '.' from '_'; "
                  "rename it",
                  name, other->second),
             at);
    }
    if (const Error* error = placing_error(name)) refuse(wanted.placement.where, *error, at);
    if (const std::vector<BrokerList>* lists = lists_of(name)) {
      request.partitions = request.replication_factor = std::nullopt;
      request.assignment = *lists;
    }
    new_partitions_ +=
        rehearsal_.take({ApplyPhase::new_topics, std::move(request), {at}, wanted.where});
  }

  ConfigDelta compare_configs(const Topic& topic, const DesiredTopic& wanted) {
    ConfigDelta delta{{.name = topic.name}};
    const ConfigMap lasting = lasting_configs(topic);
    for (const auto& [key, declared] : wanted.configs) {
      const bool is_timed = topic.overrides.expiries.contains(key);
      const ConfigMap& now = is_timed ? lasting : topic.overrides.values;
      const auto held = now.find(key);
      if (held != now.end() && means_the_same_for(key, held->second, declared.value)) continue;
      Difference difference{.kind = DifferenceKind::config,
                            .action = DifferenceAction::add,
                            .name = topic.name,
                            .key = key,
                            .to = declared.value};
      if (held != now.end()) {
        difference.action = DifferenceAction::change;
        difference.from = held->second;
      }
      delta.change.set[key] = declared.value;
      delta.differences[key] = comparison_.add(std::move(difference), declared.where);
    }
    for (const auto& [key, value] : lasting) {
      if (wanted.configs.contains(key)) continue;
      Difference difference{.kind = DifferenceKind::config,
                            .action = DifferenceAction::remove,
                            .name = topic.name,
                            .key = key,
                            .from = value};
      if (options_.pruning.match(PruneKind::config, topic.name, key) == NamePattern::Match::none) {
        difference.state = DifferenceState::kept;
        difference.prune = fmt::format("config:{}/{}", topic.name, key);
      } else {
        delta.change.remove.push_back(key);
        delta.differences[key] = comparison_.differences.size();
      }
      comparison_.add(std::move(difference), wanted.where);
    }
    return delta;
  }

  void take(ApplyPhase phase, ConfigDelta delta, const FileLine& where) {
    if (delta.is_empty()) return;
    ApplyStep step{phase, std::move(delta.change), {}, where};
    for (const auto& entry : delta.differences) step.differences.push_back(entry.second);
    rehearsal_.take(std::move(step));
  }

  /// Kafka keeps a move's throttle after the move. This looks for the lists that only raising a
  /// factor leaves, or any move's under a strategy, so that others' throttles stay.
  void note_left_throttles(const Topic& topic, const DesiredTopic& wanted) {
    const std::string key = "follower.replication.throttled.replicas";
    if (present_.snapshot.can(Capability::jobs) || !wanted.replicas ||
        !topic.overrides.values.contains(key) || wanted.configs.contains(key)) {
      return;
    }
    const TopicSettings settings = topic_settings(metadata_, topic, BrokerId{});
    std::map<PartitionIndex, BrokerList> listed;
    for (const auto& [index, id] : settings.follower_throttled.listed) listed[index].push_back(id);
    for (const auto& [index, id] : settings.leader_throttled.listed) {
      if (listed.contains(index)) listed[index].push_back(id);
    }
    for (const auto& [index, brokers] : listed) {
      const PartitionState* state = metadata_.partition(TopicPartition{topic.name, index});
      if (state == nullptr || state->reassignment) continue;
      if (wanted.placement.strategy != PlacementStrategy::any ||
          std::ranges::is_permutation(brokers, state->replicas)) {
        comparison_.left_throttled.push_back({topic.name, index});
      }
    }
  }

  TopicMoves compare_replicas(const Topic& topic, const DesiredTopic& wanted) {
    if (!wanted.replicas) return {};
    const auto factor = static_cast<std::size_t>(wanted.replicas->value);
    const bool has_strategy = wanted.placement.strategy != PlacementStrategy::any;
    const std::vector<BrokerList>* lists = lists_of(topic.name);
    const Error* error = placing_error(topic.name);
    TopicMoves moves;
    Difference difference{.state = DifferenceState::under_way, .name = topic.name};
    difference.copies = difference.bytes_to_copy = 0;
    std::set<std::size_t> factors;
    std::vector<TopicPartition> contested;
    bool is_moving = false;
    for (PartitionIndex index = 0; index < std::ssize(topic.partitions); ++index) {
      const PartitionState& state = topic.partitions[index];
      const BrokerList& headed = eventual_replicas(state);
      const BrokerList& before = state.reassignment ? state.reassignment->original : headed;
      const Assignment line{topic.name, index, lists != nullptr ? (*lists)[index] : headed};
      factors.insert(before.size());
      if (line.replicas != headed) {
        moves.to_start.push_back(line);
        if (state.reassignment) contested.push_back(line.name());
      } else if (state.reassignment && headed.size() == factor &&
                 (has_strategy || before.size() != factor)) {
        comparison_.moves_under_way.push_back(line);
        is_moving = true;
      } else {
        continue;
      }
      for (std::size_t copy = without(line.replicas, before).size(); copy > 0; --copy) {
        ++*difference.copies;
        add_bytes(difference.bytes_to_copy, size_of(present_.snapshot, line.name()));
      }
    }
    if (moves.to_start.empty() && !is_moving && error == nullptr) return {};
    const bool keeps_factor = factors == std::set{factor};
    difference.kind = keeps_factor ? DifferenceKind::placement : DifferenceKind::replicas;
    if (!keeps_factor) difference.from = factor_in_words(factors);
    if (!keeps_factor) difference.to = std::to_string(factor);
    if (!moves.to_start.empty()) difference.state = DifferenceState::planned;
    if (error != nullptr) difference.copies = difference.bytes_to_copy = std::nullopt;
    moves.where = has_strategy && keeps_factor ? wanted.placement.where : wanted.replicas->where;
    moves.difference = comparison_.add(std::move(difference), moves.where);
    if (error != nullptr) refuse(moves.where, *error, moves.difference);
    if (!contested.empty()) {
      refuse(
          moves.where,
          fail(ErrorCode::reassignment_in_progress,
               "{} {} moving elsewhere. Wait for that, or end it with `regent reassign --cancel`",
               list_partitions(contested), agreeing(contested, "is", "are")),
          moves.difference);
    }
    return moves;
  }

  /// Lowers min ISR before the moves, and raises it after them.
  void move_replicas(const DesiredTopic& wanted, ConfigDelta delta, const TopicMoves& moves) {
    const std::string key(min_isr_key);
    const std::string name = delta.change.name;
    const std::int32_t now = rehearsal_.min_isr_after({});
    const std::int32_t eventual = rehearsal_.min_isr_after(delta.change);
    const auto held = rehearsal_.min_isr_for_moving(moves.to_start, std::min(now, eventual));
    ConfigDelta later = held || eventual > now ? delta.extract(key) : ConfigDelta{{.name = name}};
    if (held && later.is_empty() && !wanted.configs.contains(key)) {
      // If the file did not name the key, an interrupted run would leave the lower value for good.
      refuse(moves.where,
             fail(ErrorCode::unsafe,
                  "the cluster would stop acks=all writes to {0} until the new replicas are in "
                  "sync, because {1} is {2}. Add `{1}: {2}` to the topic's config, so that it can "
                  "be held at {3} meanwhile",
                  name, key, eventual, *held),
             moves.difference);
    } else if (held) {
      if (later.is_empty()) later.change.set[key] = wanted.configs.at(key).value;
      held_down_.push_back(name);
    }
    if (held) delta.change.set[key] = std::to_string(*held);
    take(ApplyPhase::configs, std::move(delta), wanted.where);
    if (!rehearsal_.move(moves.to_start, moves.where)) {
      comparison_.differences[*moves.difference].state = DifferenceState::refused;
    }
    if (comparison_.differences[*moves.difference].state == DifferenceState::refused) return;
    std::ranges::copy(moves.to_start, std::back_inserter(moves_.partitions));
    move_differences_.push_back(*moves.difference);
    if (wanted.throttle) {
      moves_.throttle = std::min(moves_.throttle.value_or(INT64_MAX), *wanted.throttle);
    }
    if (wanted.max_concurrent) {
      moves_.max_concurrent =
          std::min(moves_.max_concurrent.value_or(INT32_MAX), *wanted.max_concurrent);
    }
    if (wanted.replicas->value > 1 && wanted.replicas->value <= eventual) no_spare_.push_back(name);
    take(ApplyPhase::after_moves, std::move(later), wanted.where);
  }

  void grow(const Topic& topic, const DesiredTopic& wanted, bool after_moves) {
    const auto count = static_cast<std::int32_t>(topic.partitions.size());
    if (!wanted.partitions || wanted.partitions->value == count) return;
    const auto& [total, where] = *wanted.partitions;
    Difference difference{.kind = DifferenceKind::partitions,
                          .name = topic.name,
                          .from = std::to_string(count),
                          .to = std::to_string(total)};
    // A key stays if its hash leaves the same remainder by both counts.
    if (total > count) difference.keys_moved = 1 - double(std::gcd(count, total)) / total;
    const std::size_t at = comparison_.add(std::move(difference), where);
    if (total < count || is_internal_topic(topic.name)) {
      return refuse(
          where,
          fail(ErrorCode::unsafe, "{0} has {1}, and {2}; write {3}", topic.name,
               counted(count, "partition"),
               total < count ? "a topic cannot lose any" : "the cluster relies on that", count),
          at);
    }
    if (topic.partitions.front().reassignment && !after_moves) {
      return refuse(where,
                    fail(ErrorCode::reassignment_in_progress,
                         "new partitions take their factor from {}-0, which is moving; wait for it",
                         topic.name),
                    at);
    }
    AddPartitions request{topic.name, total};
    if (const auto* lists = lists_of(topic.name); lists != nullptr && std::ssize(*lists) == total) {
      request.assignment.assign(lists->begin() + count, lists->end());
    }
    new_partitions_ += total - count;
    rehearsal_.take({after_moves ? ApplyPhase::after_moves : ApplyPhase::growth,
                     std::move(request),
                     {at},
                     where});
  }

  void update(const Topic& topic, const DesiredTopic& wanted) {
    ConfigDelta delta = compare_configs(topic, wanted);
    const TopicMoves moves = compare_replicas(topic, wanted);
    note_left_throttles(topic, wanted);
    if (moves.difference) {
      move_replicas(wanted, std::move(delta), moves);
    } else {
      take(ApplyPhase::configs, std::move(delta), wanted.where);
    }
    grow(topic, wanted, moves.difference.has_value());
  }

  void remove_other_topics() {
    DeleteTopics request;
    std::vector<std::size_t> differences;
    for (const auto& [name, topic] : metadata_.topics) {
      if (desired_.topics.contains(name) || is_internal_topic(name)) continue;
      const NamePattern::Match match = options_.pruning.match(PruneKind::topic, name);
      if (match == NamePattern::Match::none) {
        comparison_.other_topics.push_back(name);
        continue;
      }
      if (match == NamePattern::Match::by_wildcard && desired_.topics.empty()) {
        return refuse({}, {ErrorCode::unsafe,
                           "the files have no topic at all, so --prune would delete any that it "
                           "finds. Check --file, or name the topics"});
      }
      request.topics.push_back(name);
      request.ids.push_back(topic.id);
      differences.push_back(
          comparison_.add({.action = DifferenceAction::remove,
                           .name = name,
                           .from = counted(std::ssize(topic.partitions), "partition")}));
    }
    if (options_.pruning.has(PruneKind::topic) && may_hide_topics(present_.snapshot)) {
      comparison_.gaps.push_back(
          {ErrorCode::not_authorized, "--prune may name topics that this client cannot see"});
    }
    if (request.topics.empty()) return;
    if (const Result<Done> taken = rules_of(present_.snapshot)->foresee(request); !taken) {
      for (const std::size_t at : differences) refuse({}, taken.error(), at);
    }
    comparison_.steps.push_back(
        {ApplyPhase::removed_topics, std::move(request), std::move(differences)});
  }

  void add_moves_step() {
    if (move_differences_.empty()) return;
    std::set<TopicPartition> own;
    for (const Assignment& line : comparison_.moves_under_way) own.insert(line.name());
    std::vector<TopicPartition> others;
    metadata_.for_each_partition(
        [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
          if (!state.reassignment || own.contains({topic.name, index})) return;
          others.push_back({topic.name, index});
        });
    if (!others.empty() && !moves_.partitions.empty() && !options_.beside_other_moves) {
      refuse({}, fail(ErrorCode::reassignment_in_progress,
                      "other moves are running ({}). Wait for them, or pass --additional to run "
                      "beside them",
                      list_partitions(others)));
    }
    if (!held_down_.empty()) {
      comparison_.warnings.push_back(fmt::format(
          "{}: while the replicas are copied, {} is set to the value that is in force now, or "
          "writes would stop",
          in_words(held_down_), min_isr_key));
    }
    if (!no_spare_.empty()) {
      comparison_.warnings.push_back(
          fmt::format("{}: with no more replicas than {}, losing one broker stops acks=all writes",
                      in_words(no_spare_), min_isr_key));
    }
    moves_.additional = true;
    if (options_.throttle) moves_.throttle = options_.throttle;
    if (options_.max_concurrent) moves_.max_concurrent = options_.max_concurrent;
    comparison_.steps.push_back({ApplyPhase::moves, moves_, move_differences_});
  }

  /// Each topic was checked alone. This asks whether the last new partition would still fit.
  void check_cluster_has_room() {
    if (new_partitions_ == 0 || !comparison_.faults.empty()) return;
    std::size_t count = new_partitions_ - 1;
    for (const auto& entry : metadata_.topics) count += entry.second.partitions.size();
    if (count < static_cast<std::size_t>(most_partitions)) return;
    Snapshot full = narrowed_to(present_.snapshot, "");
    full.metadata.topics["others"].partitions.resize(most_partitions);
    const Result<TopicLayout> last = rules_of(full)->foresee(
        CreateTopic{.topic = "last", .partitions = 1, .replication_factor = 1});
    if (last || last.error().code != ErrorCode::invalid_partitions) return;
    refuse({}, fail(ErrorCode::invalid_partitions,
                    "the cluster would have {} partitions; the limit is {}", count + 1,
                    most_partitions));
  }

  const DesiredState& desired_;
  const PresentState& present_;
  const Metadata& metadata_;
  CompareOptions& options_;
  Comparison& comparison_;
  TopicRehearsal rehearsal_;
  std::map<std::string, Result<std::vector<BrokerList>>> targets_;
  std::map<std::string, std::string> folded_;
  StartReassignment moves_;
  std::vector<std::size_t> move_differences_;
  std::vector<std::string> held_down_;
  std::vector<std::string> no_spare_;
  std::size_t new_partitions_ = 0;
};

}  // namespace

void compare_topics(const DesiredState& desired, const PresentState& present,
                    CompareOptions& options, Comparison& comparison) {
  TopicComparer(desired, present, options, comparison).run();
}

}  // namespace regent
