#include <algorithm>

#include "admin/desired/comparison.h"
#include "admin/wording/wording.h"
#include "cluster/base/text.h"
#include "cluster/model/authorizer.h"

namespace regent {
namespace {

/// How --prune names a quota: by its user, or as in "client=web" or "user=<default>,client=web".
std::string quota_name(const QuotaEntity& entity) {
  if (entity.user && !entity.has_client_id()) return *entity.user;
  std::vector<std::string> parts;
  if (entity.has_user()) parts.push_back("user=" + entity.user.value_or("<default>"));
  if (entity.has_client_id()) parts.push_back("client=" + entity.client_id.value_or("<default>"));
  if (entity.has_ip()) parts.push_back("ip=" + entity.ip.value_or("<default>"));
  return join(parts, ",");
}

class AccessComparer {
 public:
  AccessComparer(const DesiredState& desired, const PresentState& present, CompareOptions& options,
                 Comparison& comparison)
      : desired_(desired), present_(present), options_(options), comparison_(comparison) {
    if (!present.acls) return;
    const AuthorizerFacts& facts = present.acls->authorizer;
    if (!options.own_principal) options.own_principal = facts.caller;
    if (facts.super_users) vital_.insert(facts.super_users->begin(), facts.super_users->end());
    for (const Acl& acl : present.acls->acls) {
      const bool of_a_broker =
          acl.resource_type == ResourceKind::cluster && acl.permission == AclPermission::allow &&
          (acl.operation == AclOperation::cluster_action || acl.operation == AclOperation::all);
      if (of_a_broker) vital_.insert(acl.principal);
      with_acls_.insert(acl.principal);
    }
  }

  void run() {
    const auto first_line = [](const auto& declared, const auto& line_of) {
      return declared.empty() ? std::nullopt : std::optional(line_of(declared.begin()->second));
    };
    const auto acl_line = first_line(desired_.acls, [](const FileLine& line) { return line; });
    if (is_known(present_.acls, acl_line, PruneKind::acl)) compare_acls();
    const auto login_line = first_line(desired_.logins, [](auto& login) { return login.where; });
    if (is_known(present_.users, login_line, PruneKind::user)) compare_logins();
    const auto quota_line =
        first_line(desired_.quotas, [](auto& values) { return values.begin()->second.where; });
    if (is_known(present_.quotas, quota_line, PruneKind::quota)) compare_quotas();
    check_removals();
    check_topics_stay_open();
    comparison_.other_principals.assign(others_.begin(), others_.end());
    for (auto& entry : steps_) comparison_.steps.push_back(std::move(entry.second));
  }

 private:
  /// A part that cannot be read is a fault if something is to be done in it, and otherwise a gap.
  template <class Part>
  bool is_known(const Result<Part>& part, const std::optional<FileLine>& needed_at,
                PruneKind kind) {
    if (part) return true;
    const bool is_named = options_.pruning.has(kind) || options_.pruning.has(PruneKind::user);
    if (needed_at || is_named) {
      comparison_.faults.push_back({needed_at.value_or(FileLine()), part.error()});
    } else if (desired_.has_access()) {
      comparison_.gaps.push_back(part.error());
    }
    return false;
  }

  /// Adds the difference to the phase's one step, and gives that step's request.
  template <class Request>
  Request& plan(ApplyPhase phase, Difference difference, const FileLine& where = {}) {
    ApplyStep& step = steps_.try_emplace(phase, ApplyStep{phase, Request()}).first->second;
    step.differences.push_back(comparison_.add(std::move(difference), where));
    return std::get<Request>(step.request);
  }

  /// Removing the brokers' own login would stop the cluster. Kafka does not tell who its super
  /// users are, so any user that needs no ACLs may be one.
  NamePattern::Match least_match_for(const std::string& principal) const {
    if (vital_.contains(principal)) return NamePattern::Match::by_name;
    return with_acls_.contains(principal) ? NamePattern::Match::by_wildcard
                                          : NamePattern::Match::by_expression;
  }

  /// Whether something that the files lack is to be removed. If not, it is noted as kept or as
  /// another's. `is_access` marks passwords and ACLs, which a spared principal keeps whole: without
  /// its denials it could do more than before.
  bool is_pruned(Difference difference, PruneKind kind, const std::string& name,
                 const std::string& principal, bool is_declared, bool is_access) {
    if (desired_.paused_users.contains(principal)) return false;
    NamePattern::Match match = options_.pruning.match(kind, name);
    if (kind != PruneKind::user && !principal.empty()) {
      match = std::max(match, options_.pruning.match(PruneKind::user, name));
    }
    const bool is_own = is_access && principal == options_.own_principal;
    const bool is_spared = is_access && match < least_match_for(principal);
    if (match != NamePattern::Match::none && !is_own && !is_spared) {
      sweeps_ = sweeps_ || match == NamePattern::Match::by_wildcard;
      return true;
    }
    if (match != NamePattern::Match::none && spared_.insert(principal).second) {
      comparison_.warnings.push_back(fmt::format(
          "{} keeps its access: {}", printable(principal),
          is_own ? "this command is using it"
                 : "it may be a broker or an administrator, so --prune must give its exact name"));
    }
    if (!is_declared) {
      if (!principal.empty()) others_.insert(principal);
      return false;
    }
    difference.state = DifferenceState::kept;
    if (!is_own) difference.prune = fmt::format("{}:{}", name_of(kind), name);
    comparison_.add(std::move(difference));
    return false;
  }

  /// The price tells what this client would lose, but only if the cluster says who that is.
  void note_access_taken(const Acl& acl, const FileLine& where) {
    takes_access_ = true;
    if (!options_.own_principal || options_.own_principal == present_.acls->authorizer.caller ||
        (acl.principal != every_user && acl.principal != options_.own_principal)) {
      return;
    }
    comparison_.faults.push_back(
        {where, fail(ErrorCode::unsafe,
                     "changing '{}' may take this client's own access; use `regent acls` for it",
                     describe_acl(acl))});
  }

  void compare_acls() {
    if (!present_.acls->authorizer.enabled && !desired_.acls.empty()) {
      comparison_.faults.push_back(
          {desired_.acls.begin()->second,
           {ErrorCode::unsupported,
            "the files have ACLs, but the cluster has no authorizer to enforce them; set "
            "authorizer.class.name on its brokers"}});
      return;
    }
    const AclSet held(present_.acls->acls.begin(), present_.acls->acls.end());
    const auto difference_of = [](const Acl& acl, DifferenceAction action) {
      return Difference{
          .kind = DifferenceKind::acl, .action = action, .name = acl.principal, .acl = acl};
    };
    for (const AclPermission permission : {AclPermission::deny, AclPermission::allow}) {
      for (const auto& [acl, where] : desired_.acls) {
        if (acl.permission != permission || held.contains(acl)) continue;
        plan<AlterAcls>(ApplyPhase::new_acls, difference_of(acl, DifferenceAction::add), where)
            .add.push_back(acl);
        if (permission == AclPermission::deny) note_access_taken(acl, where);
      }
    }
    for (const Acl& acl : held) {
      if (desired_.acls.contains(acl)) continue;
      const bool allows = acl.permission == AclPermission::allow;
      const Difference removal = difference_of(acl, DifferenceAction::remove);
      if (is_pruned(removal, PruneKind::acl, short_principal(acl.principal), acl.principal,
                    desired_.speaks_for(acl.principal), true)) {
        plan<AlterAcls>(allows ? ApplyPhase::removed_grants : ApplyPhase::removed_denials, removal)
            .remove.push_back(acl);
        if (allows) note_access_taken(acl, {});
      }
    }
  }

  static Difference password_difference(const CredentialId& id, DifferenceAction action) {
    return {.kind = DifferenceKind::password,
            .action = action,
            .name = principal_of_user(id.user),
            .key = std::string(scram_name(id.mechanism))};
  }

  bool is_to_be_reset(const std::string& user) const {
    return std::ranges::any_of(options_.reset_passwords, [&](const NamePattern& pattern) {
      return pattern.match(user) != NamePattern::Match::none;
    });
  }

  void compare_logins() {
    std::map<CredentialId, std::int32_t> iterations;
    for (const CredentialInfo& each : present_.users->credentials) {
      iterations[each.id()] = each.iterations;
    }
    for (const auto& [id, login] : desired_.logins) {
      const auto held = iterations.find(id);
      const bool exists = held != iterations.end();
      if (exists && !is_to_be_reset(id.user)) continue;
      Difference difference =
          password_difference(id, exists ? DifferenceAction::change : DifferenceAction::add);
      if (exists && difference.name == options_.own_principal) {
        difference.state = DifferenceState::refused;
        comparison_.faults.push_back(
            {login.where,
             fail(ErrorCode::unsafe,
                  "this command logs in as {}; change that password with `regent users`",
                  printable(id.user))});
      } else if (!options_.known_passwords.contains(id)) {
        difference.state = DifferenceState::needs_password;
        without_password_.insert(printable(id.user));
      }
      if (difference.state != DifferenceState::planned) {
        comparison_.add(std::move(difference), login.where);
        continue;
      }
      takes_access_ = takes_access_ || exists;
      plan<AlterUsers>(ApplyPhase::passwords, std::move(difference), login.where)
          .set.push_back({id.user, id.mechanism, exists ? held->second : least_scram_iterations});
    }
    for (const auto& [id, count] : iterations) {
      if (desired_.logins.contains(id)) continue;
      const Difference removal = password_difference(id, DifferenceAction::remove);
      if (is_pruned(removal, PruneKind::user, id.user, removal.name,
                    desired_.speaks_for(removal.name), true)) {
        plan<AlterUsers>(ApplyPhase::removed_passwords, removal).remove.push_back(id);
      }
    }
    for (const NamePattern& pattern : options_.reset_passwords) {
      const auto is_named = [&](const auto& entry) {
        return pattern.match(entry.first.user) != NamePattern::Match::none;
      };
      if (std::ranges::any_of(desired_.logins, is_named)) continue;
      comparison_.faults.push_back(
          {{},
           fail(ErrorCode::invalid_input, "--reset-password '{}' names no SCRAM user of the files",
                printable(pattern.text()))});
    }
  }

  QuotaChange& plan_quota(ApplyPhase phase, const QuotaEntity& entity, Difference difference,
                          const FileLine& where = {}) {
    std::vector<QuotaChange>& changes =
        plan<AlterQuotas>(phase, std::move(difference), where).changes;
    if (changes.empty() || changes.back().entity != entity) changes.push_back({entity});
    return changes.back();
  }

  void compare_quotas() {
    QuotaMap held = as_quota_map(present_.quotas->quotas);
    for (const auto& [entity, values] : desired_.quotas) {
      for (const auto& [key, declared] : values) {
        const auto now = held[entity].extract(key);
        if (now && now.mapped() == declared.value) continue;
        Difference difference{.kind = DifferenceKind::quota,
                              .action = now ? DifferenceAction::change : DifferenceAction::add,
                              .name = describe_entity(entity),
                              .key = key,
                              .to = fmt::format("{}", declared.value)};
        if (now) difference.from = fmt::format("{}", now.mapped());
        const Status valid = check_quota_change({entity, {{key, declared.value}}});
        if (!valid) {
          difference.state = DifferenceState::refused;
          comparison_.faults.push_back({declared.where, valid.error()});
        }
        plan_quota(ApplyPhase::quotas, entity, std::move(difference), declared.where).set[key] =
            declared.value;
      }
    }
    for (const auto& [entity, values] : held) {
      const bool of_a_user = entity.user && !entity.has_client_id();
      const std::string principal = of_a_user ? principal_of_user(*entity.user) : "";
      const bool is_declared = desired_.quotas.contains(entity) || desired_.speaks_for(principal);
      for (const auto& [key, value] : values) {
        const Difference removal{.kind = DifferenceKind::quota,
                                 .action = DifferenceAction::remove,
                                 .name = describe_entity(entity),
                                 .key = key,
                                 .from = fmt::format("{}", value)};
        if (is_pruned(removal, PruneKind::quota, quota_name(entity), principal, is_declared,
                      false)) {
          plan_quota(ApplyPhase::removed_quotas, entity, removal).remove.push_back(key);
        }
      }
    }
  }

  /// Where a topic without ACLs is open to all, its first ACL shuts this client out too.
  void check_topics_stay_open() {
    const auto step = steps_.find(ApplyPhase::new_acls);
    if (step == steps_.end() || !options_.own_principal) return;
    const AuthorizerFacts& facts = present_.acls->authorizer;
    const Requester self{*options_.own_principal, facts.caller_host.value_or("")};
    const bool is_ordinary = facts.super_users
                                 ? std::ranges::count(*facts.super_users, self.principal) == 0
                                 : facts.caller_is_super_user == false;
    if (!is_ordinary || facts.allow_everyone == false) return;
    const AclSet before(present_.acls->acls.begin(), present_.acls->acls.end());
    AclSet after = before;
    const std::vector<Acl>& added = std::get<AlterAcls>(step->second.request).add;
    after.insert(added.begin(), added.end());
    const AuthorizerSettings open{.allow_everyone = true};
    std::set<std::string> closed;
    const auto judge = [&](const std::string& topic) {
      const auto ask = [&](const AclSet& acls) {
        return Authorizer(acls, open)
            .authorize(self, AclOperation::describe_configs, ResourceKind::topic, topic);
      };
      if (ask(before).rule == AccessRule::no_acls && !ask(after)) closed.insert(topic);
    };
    for (const auto& entry : desired_.topics) judge(entry.first);
    for (const auto& entry : present_.snapshot.metadata.topics) judge(entry.first);
    if (closed.empty()) return;
    comparison_.faults.push_back(
        {{},
         fail(ErrorCode::unsafe,
              "the first ACLs on {} would take this client's own access to it. Grant that to {} "
              "in the files",
              name_topics({closed.begin(), closed.end()}), printable(self.principal))});
  }

  void check_removals() {
    if (sweeps_ && !desired_.has_access()) {
      comparison_.faults.push_back(
          {{},
           {ErrorCode::unsafe,
            "the files have no access at all, so --prune would remove any that it finds. Check "
            "--file, or name the users"}});
    }
    const bool removes = steps_.contains(ApplyPhase::removed_passwords) ||
                         steps_.contains(ApplyPhase::removed_grants);
    if (removes && !without_password_.empty()) {
      comparison_.faults.push_back(
          {{},
           fail(ErrorCode::unsafe,
                "access would be removed before {} can log in. Give the missing passwords, or "
                "leave out --prune",
                in_words({without_password_.begin(), without_password_.end()}))});
    }
    if ((removes || takes_access_) && !options_.own_principal) {
      comparison_.faults.push_back(
          {{},
           {ErrorCode::unsafe,
            "this takes access away, and it is not known whom the cluster takes this client for; "
            "say so with --own-principal User:NAME"}});
    }
  }

  const DesiredState& desired_;
  const PresentState& present_;
  CompareOptions& options_;
  Comparison& comparison_;
  std::map<ApplyPhase, ApplyStep> steps_;
  std::set<std::string> vital_;  ///< Super users, and whoever may act as a broker.
  std::set<std::string> with_acls_;
  std::set<std::string> spared_;
  std::set<std::string> others_;
  std::set<std::string> without_password_;
  bool takes_access_ = false;
  bool sweeps_ = false;  ///< Something is removed by a wildcard.
};

}  // namespace

void compare_access(const DesiredState& desired, const PresentState& present,
                    CompareOptions& options, Comparison& comparison) {
  AccessComparer(desired, present, options, comparison).run();
}

}  // namespace regent
