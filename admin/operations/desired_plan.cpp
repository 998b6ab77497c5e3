#include "admin/operations/desired_plan.h"

#include <algorithm>

#include "admin/backend/polling.h"
#include "admin/operations/reassignment.h"
#include "cluster/base/text.h"
#include "cluster/model/topic_name.h"
#include "cluster/security/scram_credentials.h"

namespace regent {
namespace {

/// A snapshot says at most that some topic is hidden, so this asks about each one in doubt.
Status find_hidden_topics(Backend* backend, const DesiredState* desired, PresentState& present) {
  const Metadata& metadata = present.snapshot.metadata;
  const bool lacks_configs = present.snapshot.withheld.contains(Withheld::topic_configs);
  std::vector<std::string> names = topic_names_in(metadata);
  if (desired != nullptr) {
    names.clear();
    for (const auto& entry : desired->topics) names.push_back(entry.first);
  }
  for (const std::string& name : names) {
    const Topic* topic = metadata.topic(name);
    if (topic != nullptr && (!lacks_configs || !topic->overrides.values.empty())) continue;
    if (backend == nullptr) {
      present.hidden_topics.insert(name);
      continue;
    }
    const auto configs = backend->describe_configs(ConfigScope::topic, name);
    if (!configs && configs.error().code == ErrorCode::unknown_topic) continue;
    if (!configs && configs.error().code != ErrorCode::not_authorized) return configs.error();
    if (!configs || topic == nullptr) present.hidden_topics.insert(name);
  }
  return {};
}

/// Fails only for what is no answer about this part, such as a broker that has gone away.
template <class Request>
Status read_access_part(Backend* backend, std::string_view what,
                        Result<typename Request::Reply>& part) {
  if (backend == nullptr) {
    part = fail(ErrorCode::invalid_usage, "a snapshot has no {}; only a live cluster shows them",
                what);
    return {};
  }
  part = ask_with_retry(*backend, Request{});
  const bool is_answer = part || part.error().code == ErrorCode::not_authorized ||
                         part.error().code == ErrorCode::unsupported;
  return is_answer ? Status() : part.error();
}

/// The rules let a key pass that they do not know, since a vendor may have added it.
Status ask_about_doubtful_keys(Backend& backend, const DesiredState& desired,
                               Comparison& comparison) {
  std::map<ConfigMap, Result<AdminReply>> answers;
  for (const ApplyStep& step : comparison.steps) {
    const auto* creation = std::get_if<CreateTopic>(&step.request);
    const auto* change = std::get_if<AlterConfigs>(&step.request);
    if (creation == nullptr && change == nullptr) continue;
    const std::string& topic = creation != nullptr ? creation->topic : change->name;
    for (const auto& [key, value] : creation != nullptr ? creation->configs : change->set) {
      if (!comparison.doubtful_keys.contains(key)) continue;
      const ConfigMap alone{{key, value}};
      if (!answers.contains(alone)) {
        answers.emplace(alone, creation != nullptr
                                   ? backend.submit(CreateTopic{topic, 1, 1, {}, alone, true})
                                   : backend.submit(AlterConfigs{
                                         .name = topic, .set = alone, .dry_run = true}));
      }
      const Result<AdminReply>& answer = answers.at(alone);
      if (answer) continue;
      if (is_transient(answer.error().code)) return answer.error();
      if (answer.error().code != ErrorCode::invalid_config) continue;
      comparison.faults.push_back({desired.topics.at(topic).configs.at(key).where, answer.error()});
      for (const std::size_t at : step.differences) {
        Difference& difference = comparison.differences[at];
        if (creation != nullptr || difference.key == key)
          difference.state = DifferenceState::refused;
      }
      std::erase_if(comparison.warnings, [&name = key](const std::string& warning) {
        return warning.find(printable(name)) != std::string::npos;
      });
    }
  }
  return {};
}

Status fill_in_passwords(Comparison& comparison,
                         const std::map<CredentialId, std::string>& passwords) {
  for (ApplyStep& step : comparison.steps) {
    auto* users = std::get_if<AlterUsers>(&step.request);
    if (users == nullptr) continue;
    for (SaltedCredential& credential : users->set) {
      REGENT_ASSIGN(salted,
                    salt_password({credential.user, credential.mechanism, credential.iterations},
                                  passwords.at(credential.id())));
      credential = std::move(salted);
    }
  }
  return {};
}

DifferenceKind cause_of(const PriceItem& item) {
  if (item.kind == StakeKind::topic_deleted) return DifferenceKind::topic;
  if (item.kind == StakeKind::partitions_added) return DifferenceKind::partitions;
  if (item.kind == StakeKind::copies_cut) return DifferenceKind::replicas;
  if (item.kind == StakeKind::login_changed) return DifferenceKind::password;
  return item.kind < StakeKind::own_access_lost ? DifferenceKind::config : DifferenceKind::acl;
}

/// Of several differences that may have caused an item, it takes the last.
void attribute_price(DesiredPlan& plan) {
  std::map<std::pair<DifferenceKind, std::string>, std::size_t> causes;
  const std::vector<Difference>& differences = plan.comparison.differences;
  for (std::size_t at = 0; at < differences.size(); ++at) {
    const Difference& each = differences[at];
    if (each.state != DifferenceState::planned) continue;
    if (each.kind == DifferenceKind::config &&
        !may_have_stakes(AlterConfigs{.remove = {each.key}})) {
      continue;
    }
    if (each.acl &&
        (each.acl->permission == AclPermission::allow) == (each.action == DifferenceAction::add)) {
      continue;
    }
    causes[{each.kind, each.name}] = at;
  }
  for (const PriceItem& item : plan.price.items) {
    const DifferenceKind kind = cause_of(item);
    const auto found =
        causes.find({kind, kind >= DifferenceKind::acl ? item.principal.value_or("") : item.topic});
    plan.priced.push_back(found == causes.end() ? std::nullopt : std::optional(found->second));
  }
}

}  // namespace

Result<PresentState> read_present_state(Backend* backend, Snapshot snapshot,
                                        const DesiredState* desired, bool with_access) {
  PresentState present{std::move(snapshot)};
  if (may_hide_topics(present.snapshot)) {
    REGENT_TRY(find_hidden_topics(backend, desired, present));
  }
  if (!with_access) return present;
  REGENT_TRY(read_access_part<ListAcls>(backend, "ACLs", present.acls));
  REGENT_TRY(read_access_part<ListUsers>(backend, "users", present.users));
  REGENT_TRY(read_access_part<ListQuotas>(backend, "quotas", present.quotas));
  return present;
}

Result<DesiredPlan> plan_desired_state(Backend* backend, Snapshot snapshot,
                                       const DesiredState& desired, CompareOptions options,
                                       const std::map<CredentialId, std::string>& passwords) {
  const Pruning& pruning = options.pruning;
  const bool with_access = desired.has_access() || pruning.has(PruneKind::user) ||
                           pruning.has(PruneKind::acl) || pruning.has(PruneKind::quota);
  REGENT_ASSIGN(present, read_present_state(backend, std::move(snapshot), &desired, with_access));
  for (const auto& entry : passwords) options.known_passwords.insert(entry.first);
  DesiredPlan plan{compare(desired, present, std::move(options))};
  Comparison& comparison = plan.comparison;
  if (backend != nullptr) REGENT_TRY(ask_about_doubtful_keys(*backend, desired, comparison));
  REGENT_TRY(fill_in_passwords(comparison, passwords));

  std::vector<AdminRequest> requests;
  for (const ApplyStep& step : comparison.steps) {
    if (step.phase != ApplyPhase::new_topics && may_have_stakes(step.request)) {
      requests.push_back(step.request);
    }
    const auto* moves = std::get_if<StartReassignment>(&step.request);
    if (moves == nullptr || moves->partitions.empty()) continue;
    plan.moves = summarise(present.snapshot, moves->partitions, moves->throttle);
    std::ranges::move(reassignment_warnings(present.snapshot, moves->partitions, *plan.moves),
                      std::back_inserter(comparison.warnings));
  }
  // The configs of every topic that has a step are known.
  present.snapshot.withheld.erase(Withheld::topic_configs);
  plan.price = price_of(backend, present.snapshot, requests);
  attribute_price(plan);
  for (const PriceItem& item : plan.price.items) {
    if (item.kind != StakeKind::own_access_lost) continue;
    comparison.faults.push_back(
        {{},
         fail(ErrorCode::unsafe,
              "{} apply never takes its own access: grant it in the files, or run it as "
              "another user",
              item.summary)});
  }
  return plan;
}

}  // namespace regent
