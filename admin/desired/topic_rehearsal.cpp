#include "admin/desired/topic_rehearsal.h"

#include <algorithm>

#include "admin/rules/rules.h"
#include "admin/snapshot/views.h"
#include "admin/wording/wording.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

void edit_overrides(Overrides& overrides, const AlterConfigs& change) {
  for (const std::string& key : change.remove) overrides.values.erase(key);
  for (const auto& [key, value] : change.set) {
    const Result<std::string> canonical = check_override(ConfigScope::topic, key, value);
    if (canonical) overrides.values[key] = *canonical;
  }
}

ConfigMap* configs_set_by(AdminRequest& request) {
  if (auto* creation = std::get_if<CreateTopic>(&request)) return &creation->configs;
  auto* change = std::get_if<AlterConfigs>(&request);
  return change != nullptr ? &change->set : nullptr;
}

/// The key that a message names first. Of two that start there, the longer is meant.
std::optional<std::string> key_named_in(std::string_view message, const ConfigMap& configs) {
  std::optional<std::string> named;
  std::size_t first = message.size();
  for (const auto& entry : configs) {
    const std::size_t at = message.find(printable(entry.first));
    if (at > first) continue;
    first = at;
    named = entry.first;
  }
  return named;
}

}  // namespace

TopicRehearsal::TopicRehearsal(const Snapshot& snapshot, Comparison& comparison)
    : whole_(snapshot), comparison_(comparison), alone_(narrowed_to(snapshot, "")) {
  alone_.metadata.jobs.clear();
  alone_.metadata.deleted.clear();
  // Topics whose own configs are hidden never get here.
  alone_.withheld.erase(Withheld::topic_configs);
}

void TopicRehearsal::begin(const std::string& name, const DesiredTopic& desired) {
  name_ = name;
  desired_ = &desired;
  alone_.metadata.topics.clear();
  alone_.metadata.topic_names.clear();
  alone_.observed = {whole_.observed.lower_bound({name, 0}),
                     whole_.observed.upper_bound({name, INT32_MAX})};
  if (const Topic* topic = whole_.metadata.topic(name)) {
    alone_.metadata.topics[name] = *topic;
    alone_.metadata.topic_names[topic->id] = name;
  }
}

/// A request is refused for its first fault, so it is tried again without each key that is blamed.
Result<AdminReply> TopicRehearsal::answer(AdminRequest request, const FileLine& where) {
  make_dry_run(request);
  ConfigMap* configs = configs_set_by(request);
  std::optional<Error> refusal;
  while (true) {
    Result<AdminReply> reply = rules_of(alone_)->answer(request);
    if (reply) return refusal ? Result<AdminReply>(*refusal) : reply;
    refusal = reply.error();
    const auto key = configs != nullptr ? key_named_in(refusal->message, *configs) : std::nullopt;
    const auto line = key ? desired_->configs.find(*key) : desired_->configs.end();
    const bool is_of_key = line != desired_->configs.end();
    const bool is_of_factor = refusal->code == ErrorCode::invalid_replication_factor;
    comparison_.faults.push_back({is_of_key                            ? line->second.where
                                  : is_of_factor && desired_->replicas ? desired_->replicas->where
                                                                       : where,
                                  *refusal});
    if (!is_of_key) return reply;
    configs->erase(*key);
  }
}

void TopicRehearsal::remark(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) {
    std::vector<std::string>& topics = remarks_[warning];
    if (topics.empty() || topics.back() != name_) topics.push_back(name_);
    for (const auto& entry : desired_->configs) {
      if (entry.first == min_isr_key) continue;
      if (warning.find(printable(entry.first)) == std::string::npos) continue;
      comparison_.doubtful_keys.insert(entry.first);
    }
  }
}

void TopicRehearsal::settle_min_isr() {
  Topic& topic = alone_.metadata.topics.at(name_);
  const std::int32_t configured = topic_policy(alone_.metadata, topic).min_isr;
  const auto rules = rules_of(alone_);
  for (PartitionState& state : topic.partitions) {
    state.min_isr = rules->min_isr_in_force(state, configured);
  }
}

std::size_t TopicRehearsal::take(ApplyStep step) {
  const Result<AdminReply> reply = answer(step.request, step.where);
  if (const auto* change = std::get_if<AlterConfigs>(&step.request)) {
    edit_overrides(alone_.metadata.topics.at(name_).overrides, *change);
    settle_min_isr();
  }
  if (!reply) {
    for (const std::size_t at : step.differences) {
      comparison_.differences[at].state = DifferenceState::refused;
    }
    return 0;
  }
  const auto* layout = std::get_if<TopicLayout>(&*reply);
  remark(layout != nullptr ? layout->warnings : std::get<Done>(*reply).warnings);
  const bool creates = step.phase == ApplyPhase::new_topics;
  comparison_.steps.push_back(std::move(step));
  return creates && layout != nullptr ? layout->assignment.size() : 0;
}

bool TopicRehearsal::move(const std::vector<Assignment>& moves, const FileLine& where) {
  // Throttles are shared among topics, so a move may need to see them all.
  const std::set<Withheld> withheld = std::exchange(alone_.withheld, whole_.withheld);
  const bool is_taken =
      moves.empty() || answer(StartReassignment{.partitions = moves, .additional = true}, where);
  alone_.withheld = withheld;
  std::vector<PartitionState>& states = alone_.metadata.topics.at(name_).partitions;
  const auto arrive = [](PartitionState& state, const BrokerList& target) {
    const BrokerList copied = united(state.adding(), without(target, state.replicas));
    state.isr = among(target, united(state.isr, copied));
    state.replicas = target;
    state.reassignment.reset();
    if (state.leader && !contains(state.isr, *state.leader)) state.leader = state.replicas.front();
  };
  for (PartitionState& state : states) {
    if (state.reassignment) arrive(state, BrokerList(state.reassignment->target));
  }
  for (const Assignment& line : moves) arrive(states[line.partition], line.replicas);
  settle_min_isr();
  return is_taken;
}

std::int32_t TopicRehearsal::min_isr_after(const AlterConfigs& change) const {
  Topic edited{.overrides = alone_.metadata.topic(name_)->overrides};
  edit_overrides(edited.overrides, change);
  return topic_policy(alone_.metadata, edited).min_isr;
}

std::optional<std::int32_t> TopicRehearsal::min_isr_for_moving(const std::vector<Assignment>& moves,
                                                               std::int32_t configured) const {
  const auto rules = rules_of(alone_);
  std::optional<std::int32_t> highest;
  for (const Assignment& line : moves) {
    PartitionState during = *alone_.metadata.partition(line.name());
    if (!during.leader || during.under_min_isr()) continue;
    during.reassignment = Reassignment{.original = during.replicas, .target = line.replicas};
    during.replicas = united(line.replicas, during.replicas);
    const auto in_sync = static_cast<std::int32_t>(during.isr.size());
    if (rules->min_isr_in_force(during, configured) <= in_sync) continue;
    highest = std::min(highest.value_or(in_sync), in_sync);
  }
  return highest;
}

void TopicRehearsal::finish() {
  for (const auto& [remark, topics] : remarks_) {
    comparison_.warnings.push_back(fmt::format("{}: {}", in_words(topics, 3), remark));
  }
}

}  // namespace regent
