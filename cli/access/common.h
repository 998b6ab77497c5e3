#pragma once

// What `acls`, `users` and `quotas` share with each other and with their stand-ins.

#include "admin/operations/price.h"
#include "cli/framework/context.h"

namespace regent {

namespace access_flags {
constexpr Toggle list{"--list", "List them"};
constexpr Toggle add{"--add", "Add them"};
constexpr Toggle remove{"--remove", "Remove them"};
constexpr Toggle check{"--check", "Say what holds for one client"};
constexpr TextFlag user{"--user", "NAME", "This user"};
constexpr Toggle user_defaults{"--user-defaults", "Each user that has no quota of its own"};
constexpr TextFlag client{"--client", "ID", "This client id"};
constexpr Toggle client_defaults{"--client-defaults",
                                 "Each client id that has no quota of its own"};
constexpr TextFlag ip{"--ip", "ADDRESS", "This address"};
constexpr Toggle ip_defaults{"--ip-defaults", "Each address that has no quota of its own"};
}  // namespace access_flags

/// agree_to_price() for a change of ACLs or users, which needs no snapshot.
Result<Price> agree_to_access_price(Context& context, const AdminRequest& request);

/// Refuses "User:alice" for --user, which would name a user that nobody logs in as.
Status check_user_flag(const Arguments& args);

/// Whether `entity` has every part that `wanted` has, with the same name or as the same default.
bool has_parts_of(const QuotaEntity& entity, const QuotaEntity& wanted);

// The lines of kafka-configs.sh --describe, which `users` and `quotas` also print to a pipe.

std::string kafka_user_lines(const std::vector<CredentialInfo>& credentials);
std::string kafka_quota_lines(const std::vector<Quota>& quotas);

/// A quota's value as people type it: a byte rate may have a unit.
Result<double> parse_quota_value(std::string_view key, std::string_view text);

}  // namespace regent
