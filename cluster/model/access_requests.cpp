#include "cluster/model/access_requests.h"

#include <algorithm>

#include "cluster/base/text.h"

namespace regent {
namespace {

void add_matching(const AclSet& acls, const AclFilter& filter, AclSet& found) {
  // Kafka's clients remove ACLs by the thousand, with a filter for each, so those must not scan.
  const bool literal = filter.pattern_type == PatternFilter::literal;
  const bool one_pattern = filter.resource_type && filter.name &&
                           (literal || filter.pattern_type == PatternFilter::prefixed);
  auto at = acls.begin();
  if (one_pattern) {
    at = acls.lower_bound(Acl{*filter.resource_type,
                              literal ? PatternType::literal : PatternType::prefixed, *filter.name,
                              filter.principal.value_or(""), "", AclOperation{}, AclPermission{}});
  }
  for (; at != acls.end(); ++at) {
    if (one_pattern &&
        (at->name != filter.name || (filter.principal && at->principal != filter.principal))) {
      break;
    }
    if (filter.matches(*at)) found.insert(*at);
  }
}

}  // namespace

Result<AclsAltered> outcome_of(const AlterAcls& request, const AclSet& now) {
  const AclSet wanted(request.add.begin(), request.add.end());
  AclsAltered outcome;
  for (const Acl& acl : wanted) {
    REGENT_TRY(check_acl(acl));
    if (!now.contains(acl)) outcome.added.push_back(acl);
  }
  AclSet doomed;
  for (const Acl& acl : request.remove) {
    if (wanted.contains(acl)) {
      return fail(ErrorCode::invalid_input, "'{}' is both added and removed", describe_acl(acl));
    }
    if (now.contains(acl)) doomed.insert(acl);
  }
  for (const AclFilter& filter : request.remove_matching) add_matching(now, filter, doomed);
  std::ranges::set_difference(doomed, wanted, std::back_inserter(outcome.removed));
  return outcome;
}

Result<UserList> outcome_of(const AlterUsers& request, const std::vector<CredentialInfo>& now) {
  std::map<CredentialId, CredentialInfo> after;
  for (const CredentialInfo& credential : now) after[credential.id()] = credential;
  std::set<CredentialId> changed;
  std::set<std::string> users;
  const auto note_change = [&](const CredentialId& id) -> Status {
    users.insert(id.user);
    if (changed.insert(id).second) return {};
    return fail(ErrorCode::invalid_input, "the {} password of {} is changed twice",
                scram_name(id.mechanism), printable(id.user));
  };
  for (const SaltedCredential& credential : request.set) {
    const CredentialInfo info{credential.user, credential.mechanism, credential.iterations};
    REGENT_TRY(check_credential(info));
    REGENT_TRY(note_change(info.id()));
    after[info.id()] = info;
  }
  for (const CredentialId& id : request.remove) {
    REGENT_TRY(note_change(id));
    if (after.erase(id) == 0) {
      return fail(ErrorCode::not_found, "user '{}' has no {} password", printable(id.user),
                  scram_name(id.mechanism));
    }
  }
  UserList outcome;
  for (const auto& [id, info] : after) {
    if (users.contains(id.user)) outcome.credentials.push_back(info);
  }
  return outcome;
}

Result<QuotaList> outcome_of(const AlterQuotas& request, const QuotaMap& now) {
  QuotaMap after;
  for (const QuotaChange& change : request.changes) {
    REGENT_TRY(check_quota_change(change));
    const auto held = now.find(change.entity);
    const QuotaValues values = held == now.end() ? QuotaValues() : held->second;
    if (!after.emplace(change.entity, values_after(values, change)).second) {
      return fail(ErrorCode::invalid_input, "the quotas of {} are changed twice",
                  describe_entity(change.entity));
    }
  }
  QuotaList outcome;
  for (auto& [entity, values] : after) outcome.quotas.push_back({entity, std::move(values)});
  return outcome;
}

}  // namespace regent
