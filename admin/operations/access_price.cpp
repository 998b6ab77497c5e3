#include "admin/operations/access_price.h"

#include <algorithm>

#include "admin/records/records_backend.h"
#include "admin/rules/access_check.h"
#include "admin/rules/access_stakes.h"
#include "cluster/model/ip_address.h"

namespace regent {
namespace {

template <class Request>
std::vector<const Request*> requests_of_kind(const std::vector<AdminRequest>& requests) {
  std::vector<const Request*> found;
  for (const AdminRequest& request : requests) {
    if (const auto* typed = std::get_if<Request>(&request)) found.push_back(typed);
  }
  return found;
}

Status read_password_changes(Backend& backend, const std::vector<const AlterUsers*>& requests,
                             AccessChange& change) {
  if (requests.empty()) return {};
  REGENT_ASSIGN(users, backend.ask(ListUsers{}));
  std::set<CredentialId> held;
  for (const CredentialInfo& credential : users.credentials) held.insert(credential.id());
  for (const AlterUsers* request : requests) {
    for (const SaltedCredential& credential : request->set) {
      if (!held.insert(credential.id()).second) change.replaced.push_back(credential.id());
    }
    for (const CredentialId& id : request->remove) {
      if (held.erase(id) > 0) change.removed.push_back(id);
    }
  }
  for (const CredentialId& id : change.removed) change.left_without_password.insert(id.user);
  for (const CredentialId& id : held) change.left_without_password.erase(id.user);
  return {};
}

Result<AccessChange> read_access_change(Backend& backend,
                                        const std::vector<const AlterAcls*>& of_acls,
                                        const std::vector<const AlterUsers*>& of_users) {
  AccessChange change;
  REGENT_TRY(read_password_changes(backend, of_users, change));
  if (of_acls.empty() && change.replaced.empty() && change.removed.empty()) return change;
  REGENT_ASSIGN(list, backend.ask(ListAcls{}));
  AclSet after(list.acls.begin(), list.acls.end());
  for (const AlterAcls* request : of_acls) {
    const Result<AclsAltered> outcome = outcome_of(*request, after);
    if (!outcome) continue;  // The cluster will refuse it.
    after.insert(outcome->added.begin(), outcome->added.end());
    for (const Acl& acl : outcome->removed) after.erase(acl);
  }
  change.facts = list.authorizer;
  change.before = acls_in_force(list.acls, change.facts);
  change.after = acls_in_force({after.begin(), after.end()}, change.facts);
  return change;
}

Result<std::vector<ActiveGroup>> read_active_groups(Backend& backend,
                                                    std::vector<std::string>& gaps) {
  REGENT_ASSIGN(records, backend.records({}));
  REGENT_ASSIGN(listing, records->list_groups({.checks_hidden = true}));
  for (const Error& gap : listing.gaps) gaps.push_back(gap.message);
  if (listing.hidden) gaps.push_back(listing.hidden->message);
  GroupNames names;
  for (const ListedGroup& group : listing.groups) {
    if (group.state != "Empty") names.insert(group.name);
  }
  std::vector<ActiveGroup> active;
  if (names.empty()) return active;
  for (const auto& [name, described] : records->describe_groups(names, GroupDetail::members)) {
    if (!described) {
      gaps.push_back(described.error().message);
      continue;
    }
    ActiveGroup& group = active.emplace_back(ActiveGroup{name});
    for (const GroupMember& member : described->group.members) {
      // Kafka writes a member's host as "/10.0.0.7".
      const std::string host = canonical_host(member.host.substr(member.host.find('/') + 1));
      for (const TopicPartition& read : member.assignment) group.readings.emplace(host, read.topic);
      // During a rebalance nothing is assigned.
      if (!member.assignment.empty()) continue;
      for (const std::string& topic : described->group.subscribed_topics) {
        group.readings.emplace(host, topic);
      }
    }
  }
  return active;
}

}  // namespace

void add_access_price(Backend* backend, const std::vector<AdminRequest>& requests, Price& price) {
  const auto of_acls = requests_of_kind<AlterAcls>(requests);
  const auto of_users = requests_of_kind<AlterUsers>(requests);
  if (of_acls.empty() && of_users.empty()) return;
  const Result<AccessChange> change =
      backend != nullptr ? read_access_change(*backend, of_acls, of_users)
                         : Error{ErrorCode::unsupported, "a snapshot holds no ACLs or users"};
  if (!change) {
    price.items.push_back(
        {.kind = StakeKind::access_lost,
         .summary = fmt::format("This may take access away: {}.", change.error().message)});
    return;
  }
  std::vector<AccessStake> stakes = access_stakes(*change);
  if (!stakes.empty() && change->facts.enabled) {
    const auto groups = read_active_groups(*backend, price.gaps);
    if (groups) std::ranges::move(groups_cut_off(*change, *groups), std::back_inserter(stakes));
    if (!groups) price.gaps.push_back(groups.error().message);
  }
  // The gravest come first, since only the first few are shown.
  std::ranges::stable_sort(stakes, {}, &AccessStake::kind);
  for (AccessStake& stake : stakes) {
    price.items.push_back({.kind = stake.kind,
                           .topic = std::move(stake.topic),
                           .summary = std::move(stake.summary),
                           .principal = std::move(stake.principal)});
  }
}

}  // namespace regent
