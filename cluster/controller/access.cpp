#include "cluster/controller/access.h"

#include <algorithm>

#include "cluster/base/text.h"

namespace regent {
namespace {

// Every broker holds all of these, and a new controller loads them before it acts.
constexpr std::size_t most_acls = 50'000;
constexpr std::size_t most_credentials = 20'000;
constexpr std::size_t most_quota_entities = 20'000;
/// A filter that names no single pattern is compared with every ACL.
constexpr std::int64_t most_broad_filters = 100;
/// Names become part of stored keys.
constexpr std::size_t longest_access_name = 512;
/// A bulk change must not push everything else out of the history.
constexpr std::size_t most_events_of_a_request = 100;

/// Text that JSON or a log would alter could not be found again to be removed.
Status check_access_name(std::string_view what, std::string_view name) {
  if (name.size() <= longest_access_name && printable(name) == name) return {};
  return fail(ErrorCode::invalid_input,
              "{} must be at most {} bytes of UTF-8 without control characters, and '{}' is not",
              what, longest_access_name, printable(name.substr(0, longest_access_name / 4)));
}

Status check_room(std::size_t before, std::size_t after, std::size_t most, std::string_view what) {
  if (after <= std::max(before, most)) return {};
  return fail(ErrorCode::unsafe, "The cluster would have {} {}, and holds at most {}.", after, what,
              most);
}

Status check_access_level(const Metadata& metadata) {
  if (metadata.cluster.has_safeguards()) return {};
  return fail(ErrorCode::unsupported,
              "ACLs, users and quotas are stored only once every broker runs a release that can.");
}

/// Puts one request's changes into the draft, each with its line of history.
class AccessChanges {
 public:
  AccessChanges(Draft& draft, const Principal& by)
      : draft_(draft), cause_{.reason = Reason::admin_request, .requested_by = by.name} {}

  void put(Change change, std::string detail) {
    if (++count_ > most_events_of_a_request) return draft_.put(std::move(change));
    draft_.put(std::move(change), draft_.event(EventKind::access, cause_, std::move(detail)));
  }

  void finish() {
    if (count_ <= most_events_of_a_request) return;
    draft_.note(draft_.event(EventKind::access, cause_,
                             fmt::format("and {} more", count_ - most_events_of_a_request)));
  }

 private:
  Draft& draft_;
  Cause cause_;
  std::size_t count_ = 0;
};

std::string describe_quota(const Quota& quota) {
  std::vector<std::string> parts;
  parts.reserve(quota.values.size());
  for (const auto& [key, value] : quota.values) parts.push_back(fmt::format("{}={}", key, value));
  return fmt::format("quotas of {}: {}", describe_entity(quota.entity),
                     parts.empty() ? "none" : join(parts, ", "));
}

bool is_broad(const AclFilter& filter) {
  return !filter.resource_type || !filter.name || filter.pattern_type == PatternFilter::any ||
         filter.pattern_type == PatternFilter::match;
}

}  // namespace

bool asks_for_authorizer(const ConfigMap& file) {
  const auto named = file.find(std::string(authorizer_class_key));
  return named != file.end() && !named->second.empty();
}

std::optional<AuthorizerSettings> authorizer_of(const Metadata& metadata) {
  std::optional<AuthorizerSettings> settings;
  for (const auto& [id, broker] : metadata.brokers) {
    if (!asks_for_authorizer(broker.file_configs)) continue;
    if (!settings) settings = AuthorizerSettings{.allow_everyone = true};
    const auto open = broker.file_configs.find("allow.everyone.if.no.acl.found");
    if (open == broker.file_configs.end() || open->second != "true")
      settings->allow_everyone = false;
  }
  return settings;
}

Status check_storable(const Acl& acl) {
  REGENT_TRY(check_access_name("an ACL's resource name", acl.name));
  REGENT_TRY(check_access_name("an ACL's principal", acl.principal));
  REGENT_TRY(check_access_name("an ACL's host", acl.host));
  return check_acl(acl);
}

Status check_storable(const CredentialInfo& credential) {
  REGENT_TRY(check_access_name("a user's name", credential.user));
  return check_credential(credential);
}

Status check_storable(const QuotaChange& change) {
  REGENT_TRY(check_access_name("a user's name", change.entity.user.value_or("")));
  REGENT_TRY(check_access_name("a client id", change.entity.client_id.value_or("")));
  return check_quota_change(change);
}

AclList listing(const Metadata& metadata, const ListAcls& request) {
  const std::optional<AuthorizerSettings> settings = authorizer_of(metadata);
  if (!settings) return {.authorizer = {.enabled = false}};
  AclList list{
      .authorizer = {.class_name = "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                     .allow_everyone = settings->allow_everyone}};
  std::ranges::copy_if(metadata.acls, std::back_inserter(list.acls),
                       [&](const Acl& acl) { return request.filter.matches(acl); });
  return list;
}

UserList listing(const Metadata& metadata, const ListUsers& request) {
  UserList list;
  for (auto at = metadata.credentials.lower_bound({request.user.value_or(""), ScramMechanism{}});
       at != metadata.credentials.end() && (!request.user || request.user == at->first.user);
       ++at) {
    list.credentials.push_back(at->second.credential.info());
  }
  return list;
}

QuotaList listing(const Metadata& metadata, const ListQuotas& request) {
  QuotaList list;
  for (const auto& [entity, values] : metadata.quotas) {
    if (!request.entity || request.entity == entity) list.quotas.push_back({entity, values});
  }
  return list;
}

Result<AclsAltered> decide(Draft& draft, const AlterAcls& request, const Principal& by) {
  const Metadata& metadata = draft.metadata();
  REGENT_TRY(check_access_level(metadata));
  if (!authorizer_of(metadata)) {
    return fail(ErrorCode::unsupported,
                "No Authorizer is configured. Set {} in the brokers' files.", authorizer_class_key);
  }
  if (std::ranges::count_if(request.remove_matching, is_broad) > most_broad_filters) {
    return fail(ErrorCode::unsafe, "Send at most {} filters that name no single resource pattern.",
                most_broad_filters);
  }
  for (const Acl& acl : request.add) REGENT_TRY(check_storable(acl));
  REGENT_ASSIGN(outcome, outcome_of(request, metadata.acls));
  const std::size_t held = metadata.acls.size();
  REGENT_TRY(
      check_room(held, held + outcome.added.size() - outcome.removed.size(), most_acls, "ACLs"));
  if (request.dry_run) return std::move(outcome);

  // Denials come first and go last, so that no partial commit allows what neither end does.
  AccessChanges changes(draft, by);
  for (const AclPermission permission : {AclPermission::deny, AclPermission::allow}) {
    for (const Acl& acl : outcome.added) {
      if (acl.permission == permission) changes.put(acl, "ACL added: " + describe_acl(acl));
    }
  }
  for (const AclPermission permission : {AclPermission::allow, AclPermission::deny}) {
    for (const Acl& acl : outcome.removed) {
      if (acl.permission != permission) continue;
      changes.put(AclRemoval{acl}, "ACL removed: " + describe_acl(acl));
    }
  }
  changes.finish();
  return std::move(outcome);
}

Result<UserList> decide(Draft& draft, const AlterUsers& request, const Principal& by,
                        Result<StoredCredential> (*hash)(const SaltedCredential&)) {
  const Metadata& metadata = draft.metadata();
  REGENT_TRY(check_access_level(metadata));
  std::set<std::string> named;
  std::vector<StoredCredential> hashed;
  std::size_t added = 0;
  if (request.set.size() > most_credentials) {
    return check_room(0, request.set.size(), most_credentials, "SCRAM credentials").error();
  }
  for (const SaltedCredential& salted : request.set) {
    REGENT_TRY(check_storable(CredentialInfo{salted.user, salted.mechanism, salted.iterations}));
    REGENT_ASSIGN(credential, hash(salted));
    hashed.push_back(std::move(credential));
    named.insert(salted.user);
    if (!metadata.credentials.contains(salted.id())) ++added;
  }
  for (const CredentialId& id : request.remove) named.insert(id.user);
  std::vector<CredentialInfo> before;
  for (const std::string& user : named) {
    std::ranges::move(listing(metadata, ListUsers{user}).credentials, std::back_inserter(before));
  }
  REGENT_ASSIGN(outcome, outcome_of(request, before));
  const std::size_t held = metadata.credentials.size();
  REGENT_TRY(check_room(held, held + added - request.remove.size(), most_credentials,
                        "SCRAM credentials"));
  if (request.dry_run) return std::move(outcome);

  AccessChanges changes(draft, by);
  const auto told = [](const CredentialId& id, std::string_view verb) {
    return fmt::format("{} password of {} {}", scram_name(id.mechanism), id.user, verb);
  };
  for (const StoredCredential& credential : hashed) {
    changes.put(CredentialRecord{credential, by.is_super_user}, told(credential.id(), "set"));
  }
  for (const CredentialId& id : request.remove) {
    changes.put(CredentialRemoval{id}, told(id, "removed"));
  }
  changes.finish();
  return std::move(outcome);
}

Result<QuotaList> decide(Draft& draft, const AlterQuotas& request, const Principal& by) {
  const QuotaMap& quotas = draft.metadata().quotas;
  REGENT_TRY(check_access_level(draft.metadata()));
  for (const QuotaChange& change : request.changes) REGENT_TRY(check_storable(change));
  REGENT_ASSIGN(outcome, outcome_of(request, quotas));
  std::size_t after = quotas.size();
  std::vector<const Quota*> changed;
  for (const Quota& quota : outcome.quotas) {
    const auto held = quotas.find(quota.entity);
    if (held == quotas.end() ? quota.values.empty() : held->second == quota.values) continue;
    if (held == quotas.end()) ++after;
    if (quota.values.empty()) --after;
    changed.push_back(&quota);
  }
  REGENT_TRY(check_room(quotas.size(), after, most_quota_entities, "entities with quotas"));
  if (request.dry_run) return std::move(outcome);

  AccessChanges changes(draft, by);
  for (const Quota* quota : changed) changes.put(*quota, describe_quota(*quota));
  changes.finish();
  return std::move(outcome);
}

std::optional<Result<AdminReply>> answer_below_level(const Metadata& metadata,
                                                     const AdminRequest& request) {
  const Status allowed = check_access_level(metadata);
  if (allowed) return std::nullopt;
  return std::visit(
      [&]<class Request>(const Request& typed) -> std::optional<Result<AdminReply>> {
        constexpr bool lists = requires { listing(metadata, typed); };
        constexpr bool alters = std::same_as<Request, AlterAcls> ||
                                std::same_as<Request, AlterUsers> ||
                                std::same_as<Request, AlterQuotas>;
        if ((lists || alters) && metadata.brokers.empty()) {
          return fail(ErrorCode::no_controller, "This broker has not reached a controller yet.");
        }
        if constexpr (lists) return AdminReply(listing(metadata, typed));
        if (alters) return allowed.error();
        return std::nullopt;
      },
      request);
}

}  // namespace regent
