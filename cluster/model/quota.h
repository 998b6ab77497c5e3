#pragma once

// Client quotas, as Apache Kafka has them.

#include <map>
#include <string>
#include <vector>

#include "cluster/base/result.h"

namespace regent {

// For users and client ids. Each limit holds on each broker by itself.
inline constexpr std::string_view producer_rate_key = "producer_byte_rate";
inline constexpr std::string_view consumer_rate_key = "consumer_byte_rate";
inline constexpr std::string_view request_percentage_key = "request_percentage";
inline constexpr std::string_view mutation_rate_key = "controller_mutation_rate";
// For addresses.
inline constexpr std::string_view connection_rate_key = "connection_creation_rate";

/// Whom a quota is for: a user, a client id, the two together, or an address. Each part is either
/// named, or the default for those that have no quota of their own, or absent.
struct QuotaEntity {
  std::optional<std::string> user;  ///< Without "User:".
  bool default_user = false;
  std::optional<std::string> client_id;
  bool default_client_id = false;
  std::optional<std::string> ip;
  bool default_ip = false;

  bool has_user() const { return user || default_user; }
  bool has_client_id() const { return client_id || default_client_id; }
  bool has_ip() const { return ip || default_ip; }
  auto operator<=>(const QuotaEntity&) const = default;
  REGENT_FIELDS(user, default_user, client_id, default_client_id, ip, default_ip)
};

using QuotaValues = std::map<std::string, double>;
/// No entity in it is without values.
using QuotaMap = std::map<QuotaEntity, QuotaValues>;

struct Quota {
  QuotaEntity entity;
  QuotaValues values;
  bool operator==(const Quota&) const = default;
  REGENT_FIELDS(entity, values)
};

struct QuotaChange {
  QuotaEntity entity;
  QuotaValues set;
  std::vector<std::string> remove;  ///< A key that is not set is no error.
  REGENT_FIELDS(entity, set, remove)
};

/// The keys that this kind of entity can have.
std::vector<std::string> quota_keys_of(const QuotaEntity& entity);
/// Refuses, as invalid_input, what Kafka refuses, and an `ip` that is not a numeric address.
Status check_quota_change(const QuotaChange& change);
QuotaValues values_after(QuotaValues values, const QuotaChange& change);
QuotaMap as_quota_map(const std::vector<Quota>& quotas);

struct AppliedQuota {
  /// Connections share the limit if they agree in the parts that this has. So under a default user,
  /// each user has a limit of its own, which all of its client ids share.
  QuotaEntity entity;
  double limit = 0;
};

/// The entities that could limit a client, in Kafka's order of precedence. As in Kafka, no quota
/// for client ids, not even the default, applies to a client whose id is empty.
std::vector<QuotaEntity> quota_precedence(std::string_view user, std::string_view client_id);
/// The first of those that sets `key`. A client that has not logged in is the user "ANONYMOUS".
std::optional<AppliedQuota> quota_for(const QuotaMap& quotas, std::string_view key,
                                      std::string_view user, std::string_view client_id);

/// As in "user alice with the default client id". Printable.
std::string describe_entity(const QuotaEntity& entity);

}  // namespace regent
