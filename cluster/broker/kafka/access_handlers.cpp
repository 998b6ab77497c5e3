// The Kafka requests that read and change ACLs, SCRAM users and quotas.

#include <algorithm>

#include "cluster/base/logging.h"
#include "cluster/broker/kafka/access_handlers.h"
#include "cluster/broker/kafka/error_reply.h"
#include "cluster/broker/kafka/forwarding.h"
#include "cluster/broker/kafka/repeats.h"
#include "cluster/controller/access.h"

namespace regent {
namespace {

using wire::KafkaError;

template <class Request>
bool refuse_without_authorizer(KafkaServices& services, Exchange& exchange,
                               const Request& request) {
  if (services.context.authorizer) return false;
  exchange.respond(
      ErrorReply(KafkaError::security_disabled, "No Authorizer is configured on the broker")
          .answer(request));
  return true;
}

/// Gives a batch's error to each of its items. Those that were refused before it keep their own.
void fail_the_rest(auto& results, const Error& error) {
  SharedError refusal(error);
  for (auto& result : results) {
    if (result.error == KafkaError::none) refusal.give_to(result);
  }
}

/// Lists each removed ACL under the first filter that matches it.
void list_deleted(std::vector<wire::DeleteAclsResponse::Outcome>& results,
                  const std::vector<AclFilter>& filters, const std::vector<Acl>& removed) {
  AclSet unlisted(removed.begin(), removed.end());
  auto filter = filters.begin();
  for (auto& result : results) {
    if (result.error != KafkaError::none) continue;
    const Result<AclsAltered> matched =
        outcome_of(AlterAcls{.remove_matching = {*filter++}}, unlisted);
    for (const Acl& acl : matched->removed) {
      result.deleted.push_back({.acl = wire::to_wire(acl)});
      unlisted.erase(acl);
    }
  }
}

/// One user's part of an AlterUserScramCredentials request.
struct UserChange {
  AlterUsers request;
  KafkaError error = KafkaError::none;
  std::string message;

  void refuse(KafkaError code, std::string why) {
    if (error != KafkaError::none) return;
    error = code;
    message = std::move(why);
  }

  /// Checks what a deletion and an upsertion have in common, in Kafka's order.
  ScramMechanism begin(const std::string& user, wire::ScramCode code) {
    const Result<ScramMechanism> mechanism = wire::from_wire(code);
    if (!request.set.empty() || !request.remove.empty()) {
      refuse(KafkaError::duplicate_resource,
             "A user's credentials can be altered once in a request.");
    }
    if (user.empty()) refuse(KafkaError::unacceptable_credential, "The user's name is empty.");
    if (!mechanism) refuse(KafkaError::unsupported_sasl_mechanism, mechanism.error().message);
    return mechanism ? *mechanism : ScramMechanism{};
  }
};

std::map<std::string, UserChange> changes_by_user(
    const wire::AlterUserScramCredentialsRequest& request) {
  std::map<std::string, UserChange> changes;
  for (const auto& [user, code] : request.deletions) {
    UserChange& change = changes[user];
    change.request.remove.push_back({user, change.begin(user, code)});
  }
  for (const auto& [user, code, iterations, salt, salted_password] : request.upsertions) {
    UserChange& change = changes[user];
    const CredentialInfo info{user, change.begin(user, code), iterations};
    if (const Status valid = check_storable(info); !valid) {
      change.refuse(KafkaError::unacceptable_credential, valid.error().message);
    }
    change.request.set.push_back(
        {user, info.mechanism, iterations, to_base64(salt), to_base64(salted_password)});
  }
  return changes;
}

Result<QuotaChange> as_quota_change(const wire::AlterClientQuotasRequest::Entry& entry) {
  REGENT_ASSIGN(entity, wire::from_wire(entry.entity));
  QuotaChange change{entity};
  if (!repeated_keys(entry.edits, &wire::AlterClientQuotasRequest::Edit::key).empty()) {
    return fail(ErrorCode::invalid_input, "A quota of {} is given twice.", describe_entity(entity));
  }
  for (const auto& [key, value, remove] : entry.edits) {
    if (remove) {
      change.remove.push_back(key);
    } else {
      change.set[key] = value;
    }
  }
  REGENT_TRY(check_storable(change));
  return change;
}

Status check_quota_filter(const wire::DescribeClientQuotasRequest& request) {
  std::vector<wire::EntityPart> parts;
  for (const auto& [type, match, name] : request.components) {
    if (match < wire::QuotaMatch::exact || match > wire::QuotaMatch::any ||
        name.has_value() != (match == wire::QuotaMatch::exact)) {
      return fail(ErrorCode::invalid_input,
                  "A filter has a name if and only if it matches exactly.");
    }
    if (!type.empty() && !wire::from_wire(std::vector<wire::EntityPart>{{type}})) {
      return fail(ErrorCode::unsupported, "Quotas are for users, client ids and addresses only.");
    }
    parts.push_back({type, name});
  }
  REGENT_ASSIGN(entity, wire::from_wire(parts));
  if (!entity.has_ip() || parts.size() == 1) return {};
  return fail(ErrorCode::invalid_input, "A filter for addresses cannot name users or client ids.");
}

bool passes_quota_filter(const std::vector<wire::EntityPart>& parts,
                         const wire::DescribeClientQuotasRequest& request) {
  if (request.strict && parts.size() != request.components.size()) return false;
  return std::ranges::all_of(request.components, [&](const auto& wanted) {
    const auto part = std::ranges::find(parts, wanted.type, &wire::EntityPart::type);
    return part != parts.end() &&
           (wanted.match == wire::QuotaMatch::any || part->name == wanted.name);
  });
}

}  // namespace

void handle(KafkaServices& services, Exchange& exchange, const wire::DescribeAclsRequest& request) {
  if (refuse_without_authorizer(services, exchange, request)) return;
  wire::DescribeAclsResponse response;
  if (const Result<AclFilter> filter = wire::from_wire(request)) {
    response.resources = wire::to_wire(listing(services.context.metadata, ListAcls{*filter}).acls);
  } else {
    set_error(response, filter.error());
  }
  exchange.respond(response);
}

void handle(KafkaServices& services, Exchange& exchange, const wire::CreateAclsRequest& request) {
  if (refuse_without_authorizer(services, exchange, request)) return;
  auto& forwarding = Forwarding<wire::CreateAclsResponse>::begin(services, exchange);
  auto& results = forwarding.response.results;
  const Status allowed = check_admin_size(request.creations.size());
  AlterAcls change;
  for (const wire::AclBinding& binding : request.creations) {
    auto& result = results.emplace_back();
    if (!allowed) continue;
    const Result<Acl> acl = wire::from_wire(binding);
    if (const Status valid = acl ? check_storable(*acl) : acl.error(); !valid) {
      set_error(result, valid.error());
    } else {
      change.add.push_back(*acl);
    }
  }
  if (!allowed) fail_the_rest(results, allowed.error());
  if (!change.add.empty()) {
    forwarding.ask(std::move(change), [&results](const Result<AclsAltered>& reply) {
      if (!reply) fail_the_rest(results, reply.error());
    });
  }
  forwarding.respond_when_answered();
}

void handle(KafkaServices& services, Exchange& exchange, const wire::DeleteAclsRequest& request) {
  if (refuse_without_authorizer(services, exchange, request)) return;
  auto& forwarding = Forwarding<wire::DeleteAclsResponse>::begin(services, exchange);
  auto& results = forwarding.response.results;
  const Status allowed = check_admin_size(request.filters.size());
  std::vector<AclFilter> filters;
  for (const wire::AclBindingFilter& sent : request.filters) {
    auto& result = results.emplace_back();
    if (!allowed) continue;
    if (const Result<AclFilter> filter = wire::from_wire(sent)) {
      filters.push_back(*filter);
    } else {
      set_error(result, filter.error());
    }
  }
  if (!allowed) fail_the_rest(results, allowed.error());
  if (!filters.empty()) {
    forwarding.ask(AlterAcls{.remove_matching = filters},
                   [&results, filters](const Result<AclsAltered>& reply) {
                     if (!reply) return fail_the_rest(results, reply.error());
                     list_deleted(results, filters, reply->removed);
                   });
  }
  forwarding.respond_when_answered();
}

void handle(KafkaServices& services, Exchange& exchange,
            const wire::DescribeUserScramCredentialsRequest& request) {
  using Asked = wire::DescribeUserScramCredentialsRequest::User;
  wire::DescribeUserScramCredentialsResponse response;
  const auto add = [&](const ListUsers& wanted) {
    const UserList found = listing(services.context.metadata, wanted);
    for (const CredentialInfo& each : found.credentials) {
      last_topic(response.results, each.user)
          .credentials.push_back({wire::to_wire(each.mechanism), each.iterations});
    }
    return !found.credentials.empty();
  };
  const std::vector<Asked> users = request.users.value_or(std::vector<Asked>());
  if (users.empty()) add({});
  const auto repeated = repeated_keys(users, &Asked::name);
  for (const Asked& user : without_repeats(users, [](const Asked& it) { return it.name; })) {
    if (repeated.contains(user.name)) {
      response.results.push_back(
          {user.name, KafkaError::duplicate_resource, "The user is named twice."});
    } else if (!add({user.name})) {
      response.results.push_back(
          {user.name, KafkaError::resource_not_found, "The user has no SCRAM credentials."});
    }
  }
  exchange.respond(response);
}

void handle(KafkaServices& services, Exchange& exchange,
            const wire::AlterUserScramCredentialsRequest& request) {
  using Response = wire::AlterUserScramCredentialsResponse;
  auto& forwarding = Forwarding<Response>::begin(services, exchange);
  std::map<std::string, UserChange> changes = changes_by_user(request);
  forwarding.response.results.reserve(changes.size());
  const Status allowed = check_admin_size(changes.size());
  for (auto& [user, change] : changes) {
    auto& result = forwarding.response.results.emplace_back(Response::Outcome{user});
    if (!allowed) continue;
    if (change.error != KafkaError::none) {
      result = {user, change.error, std::move(change.message)};
      continue;
    }
    if (exchange.caller.listener.accounts.knows(user) && !change.request.set.empty()) {
      log_sparingly(fmt::format(
          "a SCRAM password for {} has no effect while the JAAS configuration has that user",
          user));
    }
    forwarding.ask(std::move(change.request), [&result](const Result<UserList>& reply) {
      if (reply) return;
      set_error(result, reply.error());
      if (reply.error().code == ErrorCode::invalid_input)
        result.error = KafkaError::unacceptable_credential;
    });
  }
  if (!allowed) fail_the_rest(forwarding.response.results, allowed.error());
  forwarding.respond_when_answered();
}

void handle(KafkaServices& services, Exchange& exchange,
            const wire::DescribeClientQuotasRequest& request) {
  wire::DescribeClientQuotasResponse response;
  if (const Status valid = check_quota_filter(request); !valid) {
    set_error(response, valid.error());
    if (valid.error().code == ErrorCode::unsupported)
      response.error = KafkaError::unsupported_version;
    return exchange.respond(response);
  }
  response.entries = std::vector<wire::DescribeClientQuotasResponse::Entry>();
  for (const auto& [entity, values] : services.context.metadata.quotas) {
    std::vector<wire::EntityPart> parts = wire::to_wire(entity);
    if (!passes_quota_filter(parts, request)) continue;
    response.entries->push_back({std::move(parts)});
    for (const auto& [key, value] : values) response.entries->back().values.push_back({key, value});
  }
  exchange.respond(response);
}

void handle(KafkaServices& services, Exchange& exchange,
            const wire::AlterClientQuotasRequest& request) {
  using Response = wire::AlterClientQuotasResponse;
  auto& forwarding = Forwarding<Response>::begin(services, exchange);
  auto& results = forwarding.response.results;
  const Status allowed = check_admin_size(request.entries.size());
  AlterQuotas batch{.dry_run = request.validate_only};
  std::set<QuotaEntity> named;
  for (const auto& entry : request.entries) {
    auto& result = results.emplace_back(Response::Outcome{.entity = entry.entity});
    if (!allowed) continue;
    Result<QuotaChange> change = as_quota_change(entry);
    if (change && !named.insert(change->entity).second) {
      change = fail(ErrorCode::invalid_input, "The request names this entity twice.");
    }
    if (change) {
      batch.changes.push_back(*std::move(change));
    } else {
      set_error(result, change.error());
    }
  }
  if (!allowed) fail_the_rest(results, allowed.error());
  if (!batch.changes.empty()) {
    forwarding.ask(std::move(batch), [&results](const Result<QuotaList>& reply) {
      if (!reply) fail_the_rest(results, reply.error());
    });
  }
  forwarding.respond_when_answered();
}

}  // namespace regent
