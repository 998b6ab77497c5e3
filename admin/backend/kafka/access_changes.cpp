// Changing ACLs, SCRAM users and quotas, and waiting until the brokers have the change.

#include <span>

#include "admin/backend/kafka/access.h"
#include "admin/backend/kafka/controller_view.h"
#include "admin/backend/kafka/propagation.h"
#include "admin/rules/access_check.h"
#include "cluster/security/crypto.h"
#include "cluster/security/scram_credentials.h"
#include "cluster/wire/access_terms.h"

namespace regent {
namespace {

/// Well within the 10,000 records that a KRaft controller commits at once.
constexpr std::size_t access_items_per_request = 1000;

/// The controller compares each filter with every ACL, and answers no heartbeat meanwhile.
std::size_t filters_per_request(std::size_t acls) {
  constexpr std::size_t comparisons = 500'000;
  return std::clamp<std::size_t>(comparisons / (acls + 1), 1, access_items_per_request);
}

/// Sends a change in parts, and says how far it got if one fails.
class AccessBatch {
 public:
  explicit AccessBatch(std::size_t total) : total_(total) {}

  /// `send(part)` gives a Kafka response that has `results`.
  template <class Item>
  Status send_all(const std::vector<Item>& items, std::string_view action, const auto& send,
                  std::size_t part_size = access_items_per_request) {
    for (std::span<const Item> rest = items; !rest.empty();) {
      const std::span<const Item> part = rest.first(std::min(rest.size(), part_size));
      rest = rest.subspan(part.size());
      const auto response = send(part);
      if (!response) return with_progress(response.error());
      Status outcome;
      for (const auto& result : response->results) {
        if (result.error == wire::KafkaError::none) ++made_;
        if (outcome) outcome = kafka_status(result.error, action, result.error_message);
      }
      if (!outcome) return with_progress(outcome.error());
    }
    return {};
  }

 private:
  Error with_progress(const Error& error) const {
    if (made_ == 0) return error;
    // Most codes promise that nothing was changed.
    return fail(error.code == ErrorCode::outcome_unknown ? error.code : ErrorCode::failed,
                "{}; {} of the {} changes were made before that", error.message, made_, total_);
  }

  std::size_t total_;
  std::size_t made_ = 0;
};

template <class Request>
std::map<BrokerId, Request> for_every_broker(const KafkaClient& client, const Request& question) {
  std::map<BrokerId, Request> questions;
  for (const auto& entry : client.brokers()) questions[entry.first] = question;
  return questions;
}

/// The order in which to add ACLs, and in reverse to remove them. If the work stops partway, the
/// client has not shut itself out, and nothing is allowed that neither the start nor the end
/// allows.
int adding_rank(const Acl& acl) {
  const bool denies = acl.permission == AclPermission::deny;
  if (acl.resource_type == ResourceKind::cluster) return denies ? 0 : 1;
  return denies ? 2 : 3;
}

/// Changes reach a broker in order, so the last one stands for all.
void await_acl(KafkaClient& client, const Acl& last, bool present) {
  await_brokers(client, for_every_broker(client, wire::to_wire(filter_for(last))),
                [&](const wire::DescribeAclsResponse& shown) {
                  return shown.error != wire::KafkaError::none ||
                         shown.resources.empty() != present;
                });
}

/// A new password with the same iterations looks like the old one. So this waits instead until the
/// brokers have copied all that a KRaft controller has committed.
void await_metadata_log(KafkaClient& client) {
  std::optional<Offset> committed;
  (void)poll_until(real_clock(), {.timeout = 10s, .interval = 500ms}, [&] {
    const Result<ControllerView> view = read_controller_view(client);
    if (!view || !view->kraft || !view->kraft->log) return true;
    const KraftLog& log = *view->kraft->log;
    if (!committed) committed = log.high_watermark;
    return std::ranges::all_of(log.replicas, [&](const KraftReplica& replica) {
      return !client.brokers().contains(replica.node) || replica.end_offset >= committed;
    });
  });
}

Result<wire::AlterUserScramCredentialsResponse> send_credentials(
    KafkaClient& client, std::span<const SaltedCredential> part) {
  wire::AlterUserScramCredentialsRequest message;
  std::vector<Bytes> decoded;
  decoded.reserve(2 * part.size());  // The message points into these.
  for (const SaltedCredential& each : part) {
    const Bytes& salt = decoded.emplace_back(from_base64(each.salt).value_or(""));
    const Bytes& salted = decoded.emplace_back(from_base64(each.salted_password).value_or(""));
    message.upsertions.push_back(
        {each.user, wire::to_wire(each.mechanism), each.iterations, salt, salted});
  }
  return client.ask_controller(message);
}

/// Kafka changes a user only once in a request, so each mechanism goes by itself.
Status send_user_changes(KafkaClient& client, const AlterUsers& request) {
  constexpr ScramMechanism mechanisms[] = {ScramMechanism::scram_sha_256,
                                           ScramMechanism::scram_sha_512};
  const auto of_mechanism = [](auto items, ScramMechanism wanted) {
    std::erase_if(items, [&](const auto& item) { return item.mechanism != wanted; });
    return items;
  };
  AccessBatch batch(request.set.size() + request.remove.size());
  for (const ScramMechanism mechanism : mechanisms) {
    REGENT_TRY(batch.send_all(of_mechanism(request.set, mechanism), "set passwords",
                              [&](auto part) { return send_credentials(client, part); }));
  }
  const auto send_removals = [&](std::span<const CredentialId> part) {
    wire::AlterUserScramCredentialsRequest message;
    for (const CredentialId& id : part) {
      message.deletions.push_back({id.user, wire::to_wire(id.mechanism)});
    }
    return client.ask_controller(message);
  };
  for (const ScramMechanism mechanism : mechanisms) {
    REGENT_TRY(
        batch.send_all(of_mechanism(request.remove, mechanism), "remove passwords", send_removals));
  }
  return {};
}

}  // namespace

Result<AclsAltered> carry_out(KafkaSession& session, const AlterAcls& request) {
  KafkaClient& client = session.client();
  REGENT_ASSIGN(now, read_kafka_acls(client, {}));
  if (!now) return no_authorizer();
  REGENT_ASSIGN(outcome, outcome_of(request, *now));
  REGENT_ASSIGN(ignores_ranges, ignores_ranges_in(session, outcome.added));
  if (ignores_ranges) {
    return Error{ErrorCode::unsupported,
                 "Kafka before 4.4 would store a range of hosts, but never match an address to it"};
  }
  std::vector<Acl> adding = outcome.added;
  std::vector<Acl> removing = outcome.removed;
  if (adding.empty() && removing.empty()) return std::move(outcome);
  if (request.dry_run) {
    REGENT_TRY(check_cluster_permission(client, AclOperation::alter, "change ACLs"));
    return std::move(outcome);
  }
  std::ranges::stable_sort(adding, std::less(), adding_rank);
  std::ranges::stable_sort(removing, std::greater(), adding_rank);
  AccessBatch batch(adding.size() + removing.size());
  REGENT_TRY(batch.send_all(adding, "add ACLs", [&](std::span<const Acl> part) {
    wire::CreateAclsRequest message;
    for (const Acl& acl : part) message.creations.push_back(wire::to_wire(acl));
    return client.ask_any(message);
  }));
  const auto send_removals = [&](std::span<const Acl> part) {
    wire::DeleteAclsRequest message;
    for (const Acl& acl : part) message.filters.push_back(wire::to_wire(filter_for(acl)));
    auto response = client.ask_any(message);
    if (!response) return response;
    for (auto& result : response->results) {
      for (const auto& each : result.deleted) {
        if (each.error != wire::KafkaError::none) result.error = each.error;
      }
    }
    return response;
  };
  REGENT_TRY(batch.send_all(removing, "remove ACLs", send_removals,
                            filters_per_request(now->size() + adding.size())));
  await_acl(client, removing.empty() ? adding.back() : removing.back(), removing.empty());
  return std::move(outcome);
}

Result<UserList> carry_out(KafkaSession& session, const AlterUsers& request) {
  KafkaClient& client = session.client();
  for (const SaltedCredential& credential : request.set) REGENT_TRY(stored_credential(credential));
  REGENT_ASSIGN(now, carry_out(session, ListUsers{}));
  REGENT_ASSIGN(outcome, outcome_of(request, now.credentials));
  if (request.set.empty() && request.remove.empty()) return std::move(outcome);
  if (request.dry_run) {
    REGENT_TRY(check_cluster_permission(client, AclOperation::alter, "change users"));
    return std::move(outcome);
  }
  REGENT_TRY(send_user_changes(client, request));
  await_metadata_log(client);
  await_brokers(client, for_every_broker(client, question_about_all_users()),
                [&](const wire::DescribeUserScramCredentialsResponse& response) {
                  const Result<UserList> shown = users_in(response);
                  if (!shown) return true;
                  std::set<CredentialId> ids;
                  for (const CredentialInfo& each : shown->credentials) ids.insert(each.id());
                  return std::ranges::includes(shown->credentials, outcome.credentials) &&
                         std::ranges::none_of(request.remove,
                                              [&](const auto& id) { return ids.contains(id); });
                });
  return std::move(outcome);
}

Result<QuotaList> carry_out(KafkaSession& session, const AlterQuotas& request) {
  KafkaClient& client = session.client();
  REGENT_ASSIGN(now, carry_out(session, ListQuotas{}));
  REGENT_ASSIGN(outcome, outcome_of(request, as_quota_map(now.quotas)));
  if (request.changes.empty()) return std::move(outcome);
  if (request.dry_run) {
    REGENT_TRY(check_cluster_permission(client, AclOperation::alter_configs, "change quotas"));
    return std::move(outcome);
  }
  AccessBatch batch(request.changes.size());
  REGENT_TRY(batch.send_all(request.changes, "change quotas", [&](auto part) {
    wire::AlterClientQuotasRequest message;
    for (const QuotaChange& change : part) {
      message.entries.push_back({wire::to_wire(change.entity)});
      auto& edits = message.entries.back().edits;
      for (const auto& entry : change.set) edits.push_back({entry.first, entry.second});
      for (const std::string& key : change.remove) edits.push_back({.key = key, .remove = true});
    }
    return client.ask_any(message);
  }));
  await_brokers(client, for_every_broker(client, wire::DescribeClientQuotasRequest{}),
                [&](const wire::DescribeClientQuotasResponse& response) {
                  Result<QuotaMap> shown = quotas_in(response);
                  return !shown || std::ranges::all_of(outcome.quotas, [&](const Quota& quota) {
                    return (*shown)[quota.entity] == quota.values;
                  });
                });
  return std::move(outcome);
}

}  // namespace regent
