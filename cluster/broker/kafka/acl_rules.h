#pragma once

// What a Kafka request needs by the ACLs, as Kafka's KafkaApis and ControllerApis have it. The
// table in dispatch.cpp gives each request its rules. A rule's admit() runs before the handler, and
// either answers the request and returns false, or leaves in it only what the caller may have.
// `refusal` is also the error for a caller whose role forbids the request.

#include <algorithm>
#include <iterator>

#include "cluster/broker/kafka/error_reply.h"
#include "cluster/broker/kafka/exchange.h"

namespace regent::acl_rules {

using wire::KafkaError;

template <class Request>
bool admit_whole(Exchange& exchange, const Request& request, AclOperation operation,
                 ResourceKind kind, std::string_view name) {
  if (exchange.may(operation, kind, name)) return true;
  exchange.respond(
      ErrorReply(authorization_error(kind), exchange.permissions().lack(operation, kind, name))
          .answer(request));
  return false;
}

/// The list of a request or response whose items are authorized one by one.
auto& items_of(auto& message) {
  if constexpr (requires { message.resources; }) {
    return message.resources;
  } else if constexpr (requires { message.groups; }) {
    return message.groups;
  } else if constexpr (requires { message.topics.has_value(); }) {
    return *message.topics;
  } else {
    return message.topics;
  }
}

/// Takes the items that `may` refuses out of the request, so that its handler never learns whether
/// they exist, and has their errors added to whatever the handler answers.
template <class Request>
bool admit_items(Exchange& exchange, Request& request, KafkaError error, const auto& may) {
  using Response = typename Request::Response;
  if constexpr (requires { request.topics.has_value(); }) {
    if (!request.topics) return true;
  }
  Request refused;
  if constexpr (requires { refused.topics.emplace(); }) refused.topics.emplace();
  std::erase_if(items_of(request), [&](const auto& item) {
    if (may(item)) return false;
    items_of(refused).push_back(item);
    return true;
  });
  if (items_of(refused).empty()) return true;
  exchange.amend_response<Response>(
      [errors = ErrorReply(error, "Authorization failed.").answer(refused)](Response& response) {
        if constexpr (requires { response.error; }) {
          if (response.error != KafkaError::none && items_of(response).empty()) return;
        }
        std::ranges::copy(items_of(errors), std::back_inserter(items_of(response)));
      });
  return true;
}

/// The handler asks, because it lists things or looks up ids, or the request needs nothing.
template <KafkaError Refusal = KafkaError::cluster_authorization_failed>
struct InHandler {
  static constexpr KafkaError refusal = Refusal;
  static bool admit(Exchange&, auto&) { return true; }
};

template <AclOperation Operation>
struct OnCluster {
  static constexpr KafkaError refusal = KafkaError::cluster_authorization_failed;
  static bool admit(Exchange& exchange, auto& request) {
    return admit_whole(exchange, request, Operation, ResourceKind::cluster, cluster_resource);
  }
};

template <AclOperation Operation>
struct OnGroup {
  static constexpr KafkaError refusal = KafkaError::group_authorization_failed;
  static bool admit(Exchange& exchange, auto& request) {
    return admit_whole(exchange, request, Operation, ResourceKind::group, request.group);
  }
};

template <AclOperation Operation>
struct OnEachTopic {
  static constexpr KafkaError refusal = KafkaError::topic_authorization_failed;
  static bool admit(Exchange& exchange, auto& request) {
    return admit_items(exchange, request, refusal, [&](const auto& topic) {
      return exchange.may(Operation, ResourceKind::topic, topic.name);
    });
  }
};

template <AclOperation Operation>
struct OnEachGroup {
  static constexpr KafkaError refusal = KafkaError::group_authorization_failed;
  static bool admit(Exchange& exchange, auto& request) {
    return admit_items(exchange, request, refusal, [&](const std::string& group) {
      return exchange.may(Operation, ResourceKind::group, group);
    });
  }
};

/// For configs. Whatever is neither a topic nor a group belongs to the cluster.
template <AclOperation Operation>
struct OnEachResource {
  static constexpr KafkaError refusal = KafkaError::cluster_authorization_failed;
  static bool admit(Exchange& exchange, auto& request) {
    return admit_items(exchange, request, refusal, [&](const auto& resource) {
      const ResourceKind kind = owner_of(resource.type);
      return exchange.may(
          Operation, kind,
          kind == ResourceKind::cluster ? cluster_resource : std::string_view(resource.name));
    });
  }
};

template <class First, class Second>
struct Both {
  static constexpr KafkaError refusal = First::refusal;
  static bool admit(Exchange& exchange, auto& request) {
    return First::admit(exchange, request) && Second::admit(exchange, request);
  }
};

template <AclOperation Operation, class Otherwise>
struct OnClusterOr {
  static constexpr KafkaError refusal = Otherwise::refusal;
  static bool admit(Exchange& exchange, auto& request) {
    return exchange.permissions().allow_on_cluster(Operation) ||
           Otherwise::admit(exchange, request);
  }
};

}  // namespace regent::acl_rules
