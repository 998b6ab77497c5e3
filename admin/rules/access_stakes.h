#pragma once

// Whose access a change of ACLs or SCRAM users takes away, and what it opens to everyone.

#include "admin/rules/stakes.h"
#include "cluster/model/access_requests.h"

namespace regent {

struct AccessStake {
  StakeKind kind = StakeKind::access_lost;
  std::string topic;  ///< Empty unless it is about one topic.
  std::optional<std::string> principal;
  std::string summary;  ///< A sentence.
};

/// A consumer group that has members. No cluster tells as whom they have logged in.
struct ActiveGroup {
  std::string name;
  /// Each member's address, with each topic that it reads.
  std::set<std::pair<std::string, std::string>> readings;
};

struct AccessChange {
  AuthorizerFacts facts;
  AclSet before;
  AclSet after;
  std::vector<CredentialId> replaced;  ///< Passwords that exist, and are set anew.
  std::vector<CredentialId> removed;
  std::set<std::string> left_without_password;  ///< Users, without "User:".
};

/// Where the facts leave something open, it lists what is at stake in either case, and says so.
std::vector<AccessStake> access_stakes(const AccessChange& change);

/// The groups that would stop if they log in as a principal that they could be using now.
std::vector<AccessStake> groups_cut_off(const AccessChange& change,
                                        const std::vector<ActiveGroup>& groups);

}  // namespace regent
