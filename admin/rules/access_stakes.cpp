#include "admin/rules/access_stakes.h"

#include <algorithm>

#include "admin/rules/access_check.h"
#include "admin/wording/wording.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

struct AclPattern {
  ResourceKind kind = ResourceKind::topic;
  PatternType type = PatternType::literal;
  std::string name;
  auto operator<=>(const AclPattern&) const = default;

  explicit AclPattern(const Acl& acl)
      : kind(acl.resource_type), type(acl.pattern_type), name(acl.name) {}
  bool is_one_resource() const {
    return kind == ResourceKind::cluster || (type == PatternType::literal && name != acl_wildcard);
  }
  /// A resource that this pattern covers, and no narrower one does.
  std::string sample() const {
    if (kind == ResourceKind::cluster) return std::string(cluster_resource);
    if (is_one_resource()) return name;
    return (type == PatternType::prefixed ? name : "") + '\x01';
  }
  std::string topic() const { return kind == ResourceKind::topic && is_one_resource() ? name : ""; }
  std::string words() const { return describe_pattern(kind, type, name); }
};

/// Compares decisions before and after a change.
class AccessComparison {
 public:
  explicit AccessComparison(const AccessChange& change)
      : change_(change),
        facts_(change.facts),
        settings_(known_settings(facts_, true)),
        before_(change.before, settings_),
        after_(change.after, settings_) {}

  std::vector<AccessStake> of_acls() {
    std::vector<Acl> added;
    std::vector<Acl> removed;
    std::ranges::set_difference(change_.after, change_.before, std::back_inserter(added));
    std::ranges::set_difference(change_.before, change_.after, std::back_inserter(removed));
    for (const Acl& acl : removed) {
      if (acl.permission == AclPermission::allow) weigh(acl, acl);
    }
    for (const Acl& acl : added) {
      if (acl.permission == AclPermission::deny) weigh_denial(acl);
    }
    if (settings_.allow_everyone) {
      add_turned(added, StakeKind::resource_closed);
      add_turned(removed, StakeKind::resource_opened);
    }
    for (const auto& [loser, operations] : losses_) add_loss(loser, operations);
    return std::move(stakes_);
  }

  /// The principals that can read the topic in the group from that host now, and then cannot.
  void find_stopped(const std::string& group, const std::string& host, const std::string& topic,
                    std::set<std::string>& stopped) const {
    std::set<std::string> candidates{std::string(every_user)};
    for (const Authorizer* side : {&before_, &after_}) {
      for (const Acl* acl : side->covering(ResourceKind::group, group)) {
        candidates.insert(acl->principal);
      }
      for (const Acl* acl : side->covering(ResourceKind::topic, topic)) {
        candidates.insert(acl->principal);
      }
    }
    for (const std::string& principal : candidates) {
      const auto can_read = [&](const Authorizer& side) {
        const Requester who{principal, host};
        return side.authorize(who, AclOperation::read, ResourceKind::group, group) &&
               side.authorize(who, AclOperation::read, ResourceKind::topic, topic) &&
               side.authorize(who, AclOperation::describe, ResourceKind::topic, topic);
      };
      const bool loses_login = principal.starts_with("User:") &&
                               change_.left_without_password.contains(principal.substr(5));
      if (can_read(before_) && (loses_login || !can_read(after_))) stopped.insert(principal);
    }
  }

 private:
  struct Loser {
    std::string principal;
    AclPattern pattern;
    std::string host;
    auto operator<=>(const Loser&) const = default;
  };

  /// Records what the principal and host of `who` lose on the pattern of `where`.
  void weigh(const Acl& who, const Acl& where) {
    const AclPattern pattern(where);
    weigh({who.principal, pattern, who.host}, sample_host(who));
    if (who.principal == every_user && facts_.caller) {
      weigh({*facts_.caller, pattern, who.host}, facts_.caller_host.value_or(sample_host(who)));
    }
  }

  void weigh(const Loser& loser, const std::string& host) {
    const Requester who{loser.principal, host};
    const ResourceKind kind = loser.pattern.kind;
    const std::string name = loser.pattern.sample();
    for (const AclOperation operation : operations_of(kind)) {
      const AccessDecision was = before_.authorize(who, operation, kind, name);
      if (!was) continue;
      const AccessDecision now = after_.authorize(who, operation, kind, name);
      // What is lost only because a resource gets its first ACL is told once, for everyone.
      if (was.rule == AccessRule::no_acls && now.rule != AccessRule::deny_acl) continue;
      if (was.rule == AccessRule::no_acls && !facts_.allow_everyone) continue;
      // With allow_everyone unknown, the last ACL's removal may as well close the resource.
      if (!now || (now.rule == AccessRule::no_acls && !facts_.allow_everyone)) {
        losses_[loser].insert(operation);
      }
    }
  }

  /// A denial also overrides the grants that are narrower than it, or for fewer users or hosts.
  void weigh_denial(const Acl& denial) {
    weigh(denial, denial);
    const auto weigh_grant = [&](const Acl& grant, const Acl& where) {
      const bool same_user = denial.principal == every_user || grant.principal == every_user ||
                             denial.principal == grant.principal;
      if (grant.permission != AclPermission::allow || !same_user) return;
      Acl who = denial.principal == every_user ? grant : denial;
      who.host = concerns_host(denial, sample_host(grant)) ? grant.host : denial.host;
      weigh(who, where);
    };
    const AclPattern denied(denial);
    for (const Acl* grant : before_.covering(denied.kind, denied.sample())) {
      weigh_grant(*grant, denial);
    }
    if (denied.is_one_resource()) return;
    for (const Acl& grant : change_.before) {
      if (grant.resource_type == denied.kind && denial.covers(grant.name))
        weigh_grant(grant, grant);
    }
  }

  bool caller_is_exempt() const {
    return facts_.caller_is_super_user == true ||
           (facts_.caller && settings_.super_users.contains(*facts_.caller));
  }

  std::string unless_super_user() const {
    const bool known = facts_.super_users || facts_.caller_is_super_user;
    return known ? "" : ", unless it is a super user";
  }

  void add_loss(const Loser& loser, const std::set<AclOperation>& operations) {
    std::vector<std::string> titles;
    titles.reserve(operations.size());
    for (const AclOperation operation : operations) titles.push_back(title_of(operation));
    const bool all = operations.size() == operations_of(loser.pattern.kind).size();
    const std::string what = fmt::format(
        "{} on {}{}", all ? "every operation" : in_words(titles, titles.size()),
        loser.pattern.words(), loser.host == acl_wildcard ? "" : " from " + printable(loser.host));
    const std::string name = printable(loser.principal);
    AccessStake stake{.topic = loser.pattern.topic(), .principal = loser.principal};
    const bool manages_access =
        loser.pattern.kind == ResourceKind::cluster &&
        (operations.contains(AclOperation::alter) || operations.contains(AclOperation::describe));
    if (loser.principal == facts_.caller) {
      stake.kind = StakeKind::own_access_lost;
      stake.summary = fmt::format("This client, {}, loses {}{}{}.", name, what, unless_super_user(),
                                  manages_access ? ", and then cannot undo this" : "");
    } else if (!facts_.caller && manages_access && !caller_is_exempt()) {
      stake.kind = StakeKind::own_access_lost;
      stake.summary = fmt::format(
          "{} loses {}. That may be this client, which then cannot undo this.", name, what);
    } else if (loser.principal == every_user) {
      stake.summary = fmt::format("Users with no ACL of their own for it lose {}.", what);
    } else {
      stake.summary = fmt::format("{} loses {}.", name, what);
    }
    stakes_.push_back(std::move(stake));
  }

  /// Under allow_everyone, a resource's first ACL closes it and the removal of its last opens it.
  void add_turned(const std::vector<Acl>& acls, StakeKind kind) {
    const bool closes = kind == StakeKind::resource_closed;
    const Authorizer& bare_side = closes ? before_ : after_;
    const std::string condition =
        facts_.allow_everyone ? "" : ", if allow.everyone.if.no.acl.found is true (it is hidden)";
    std::set<AclPattern> patterns;
    for (const Acl& acl : acls) patterns.emplace(acl);
    for (const AclPattern& pattern : patterns) {
      if (!bare_side.covering(pattern.kind, pattern.sample()).empty()) continue;
      const Requester stranger{std::string(every_user), ""};
      if (closes && after_.authorized_operations(stranger, pattern.kind, pattern.sample()) ==
                        all_operations_of(pattern.kind)) {
        continue;
      }
      const bool is_cluster = pattern.kind == ResourceKind::cluster;
      const std::string summary =
          closes ? fmt::format(
                       "The first ACL on {} shuts out all that no ACL allows{}{}.", pattern.words(),
                       is_cluster ? ", even brokers that are not super users" : "", condition)
                 : fmt::format("With no ACL left on {}, everyone may do anything there{}.",
                               pattern.words(), condition);
      stakes_.push_back({kind, pattern.topic(), std::nullopt, summary});
      if (closes && is_cluster) add_closed_to_caller();
    }
  }

  void add_closed_to_caller() {
    if (caller_is_exempt()) return;
    const Requester caller{facts_.caller.value_or(std::string(every_user)),
                           facts_.caller_host.value_or("")};
    if (after_.authorize(caller, AclOperation::alter, ResourceKind::cluster, cluster_resource)) {
      return;
    }
    stakes_.push_back(
        {StakeKind::own_access_lost, "", facts_.caller,
         fmt::format("This client{} {} Alter on the cluster{}, and then cannot undo this.",
                     facts_.caller ? fmt::format(", {},", printable(*facts_.caller)) : "",
                     facts_.caller ? "loses" : "may lose", unless_super_user())});
  }

  const AccessChange& change_;
  const AuthorizerFacts& facts_;
  const AuthorizerSettings settings_;
  const Authorizer before_;
  const Authorizer after_;
  std::map<Loser, std::set<AclOperation>> losses_;
  std::vector<AccessStake> stakes_;
};

/// The names of each user's mechanisms.
std::map<std::string, std::vector<std::string>> by_user(const std::vector<CredentialId>& ids) {
  std::map<std::string, std::vector<std::string>> users;
  for (const CredentialId& id : ids) users[id.user].emplace_back(scram_name(id.mechanism));
  return users;
}

}  // namespace

std::vector<AccessStake> access_stakes(const AccessChange& change) {
  std::vector<AccessStake> stakes;
  if (change.facts.enabled) stakes = AccessComparison(change).of_acls();
  const auto subject = [&](const std::string& principal) {
    return fmt::format(fmt::runtime(principal == change.facts.caller ? "This client, {}," : "{}"),
                       printable(principal));
  };
  for (const auto& [user, mechanisms] : by_user(change.removed)) {
    const std::string principal = "User:" + user;
    stakes.push_back(
        {principal == change.facts.caller ? StakeKind::own_access_lost : StakeKind::login_changed,
         "", principal,
         fmt::format("{} can no longer log in by {}.", subject(principal),
                     in_words(mechanisms, mechanisms.size(), "or"))});
  }
  for (const auto& [user, mechanisms] : by_user(change.replaced)) {
    const std::string principal = "User:" + user;
    stakes.push_back({StakeKind::login_changed, "", principal,
                      fmt::format("{} has a password for {}; from the next login on, only the new "
                                  "one works.",
                                  subject(principal), in_words(mechanisms))});
  }
  return stakes;
}

std::vector<AccessStake> groups_cut_off(const AccessChange& change,
                                        const std::vector<ActiveGroup>& groups) {
  std::vector<AccessStake> stakes;
  const AccessComparison comparison(change);
  for (const ActiveGroup& group : groups) {
    std::set<std::string> principals;
    std::set<std::string> topics;
    for (const auto& [host, topic] : group.readings) {
      std::set<std::string> stopped;
      comparison.find_stopped(group.name, host, topic, stopped);
      if (!stopped.empty()) topics.insert(printable(topic));
      principals.merge(stopped);
    }
    if (principals.empty()) continue;
    AccessStake& stake = stakes.emplace_back(AccessStake{.kind = StakeKind::group_cut_off});
    if (topics.size() == 1) stake.topic = *topics.begin();
    if (principals.size() == 1) stake.principal = *principals.begin();
    std::vector<std::string> names;
    for (const std::string& principal : principals) {
      if (principal != every_user) names.push_back(printable(principal));
    }
    if (names.size() < principals.size()) names.emplace_back("a user that no ACL names");
    stake.summary = fmt::format("Group {} is reading {} now, and stops if it logs in as {}.",
                                printable(group.name), in_words({topics.begin(), topics.end()}),
                                in_words(names, 5, "or"));
  }
  return stakes;
}

}  // namespace regent
