#pragma once

// Which role may send which request, and the answer for one who may not.

#include "cluster/security/accounts.h"
#include "cluster/wire/describe_configs.h"

namespace regent {

enum class Right {
  read,       ///< Everyone who is let in.
  write,      ///< Applications and admins.
  inspect,    ///< Read-only users and admins.
  administer  ///< Admins.
};

inline bool has_right(Role role, Right right) {
  return is_super_user(role) || right == Right::read ||
         right == (role == Role::reader ? Right::inspect : Right::write);
}

/// The resource whose ACLs govern this type of configs.
inline ResourceKind owner_of(wire::ResourceType type) {
  if (type == wire::ResourceType::topic) return ResourceKind::topic;
  return type == wire::ResourceType::group ? ResourceKind::group : ResourceKind::cluster;
}

inline wire::KafkaError authorization_error(ResourceKind kind) {
  if (kind == ResourceKind::topic) return wire::KafkaError::topic_authorization_failed;
  return kind == ResourceKind::group ? wire::KafkaError::group_authorization_failed
                                     : wire::KafkaError::cluster_authorization_failed;
}

/// Builds the response that gives one error for the request and for everything that it names.
class ErrorReply {
 public:
  ErrorReply(wire::KafkaError error, std::string message)
      : error_(error), message_(std::move(message)) {}

  template <class Request>
  typename Request::Response answer(const Request& request) const {
    typename Request::Response response;
    fill(response, request);
    if constexpr (requires { request.names; }) fill_each(response.topics, request.names);
    if constexpr (requires { request.directories; }) {
      for (const auto& each : request.directories) fill_each(response.topics, each.topics);
    }
    if constexpr (requires { request.creations; }) fill_each(response.results, request.creations);
    if constexpr (requires { request.filters; }) fill_each(response.results, request.filters);
    if constexpr (requires { request.entries; }) fill_each(response.results, request.entries);
    if constexpr (requires { request.users; }) fill_each(response.results, request.users);
    if constexpr (requires { request.upsertions; }) {
      fill_each(response.results, request.deletions);
      fill_each(response.results, request.upsertions);
    }
    return response;
  }

 private:
  void fill(auto& answer, const auto& asked) const {
    if constexpr (requires { answer.error; }) answer.error = error_;
    if constexpr (requires { answer.error_message; }) answer.error_message = message_;
    if constexpr (requires { answer.name = asked.name; }) answer.name = asked.name;
    if constexpr (requires { answer.id = asked.id; }) answer.id = asked.id;
    if constexpr (requires { answer.user = asked.user; }) answer.user = asked.user;
    if constexpr (requires { answer.entity = asked.entity; }) answer.entity = asked.entity;
    if constexpr (requires { answer.index = asked.index; }) answer.index = asked.index;
    if constexpr (requires { answer.type = asked.type; }) {
      answer.type = asked.type;
      answer.error = authorization_error(owner_of(asked.type));
    }
    if constexpr (requires { answer.topics.begin(), asked.topics; }) {
      fill_each(answer.topics, asked.topics);
    }
    if constexpr (requires { answer.partitions.begin(), asked.partitions.begin(); }) {
      fill_each(answer.partitions, asked.partitions);
    }
    if constexpr (requires { answer.resources.begin(), asked.resources; }) {
      fill_each(answer.resources, asked.resources);
    }
    if constexpr (requires { answer.groups.begin(), asked.groups; }) {
      fill_each(answer.groups, asked.groups);
    }
  }

  template <class Answer, class Asked>
  void fill_each(std::vector<Answer>& answers, const std::vector<Asked>& all_asked) const {
    for (const Asked& asked : all_asked) {
      Answer& answer = answers.emplace_back(Answer{});
      if constexpr (std::is_same_v<Asked, std::string>) answer.name = asked;
      if constexpr (std::is_same_v<Asked, PartitionIndex>) answer.index = asked;
      fill(answer, asked);
    }
  }

  template <class Answer, class Asked>
  void fill_each(std::vector<Answer>& answers, const std::optional<Asked>& asked) const {
    if (asked) fill_each(answers, *asked);
  }

  wire::KafkaError error_;
  std::string message_;
};

}  // namespace regent
