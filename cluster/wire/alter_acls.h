#pragma once

// CreateAcls and DeleteAcls.

#include "cluster/wire/describe_acls.h"

namespace regent::wire {

inline constexpr Api create_acls_api{.key = ApiKey::create_acls,
                                     .name = "CreateAcls",
                                     .min_version = 1,
                                     .max_version = 3,
                                     .first_flexible = 2};

inline constexpr Api delete_acls_api{.key = ApiKey::delete_acls,
                                     .name = "DeleteAcls",
                                     .min_version = 1,
                                     .max_version = 3,
                                     .first_flexible = 2};

struct AclBinding {
  AclResourceType type{};
  std::string name;
  AclPatternType pattern{};
  std::string principal;
  std::string host;
  std::int8_t operation = 0;
  std::int8_t permission = 0;
  static void fields(auto& self, auto& io) {
    io(self.type, self.name, self.pattern, self.principal, self.host, self.operation,
       self.permission);
  }
};

/// A filter has the layout of a whole DescribeAcls request.
using AclBindingFilter = DescribeAclsRequest;

struct CreateAclsResponse {
  static constexpr Api api = create_acls_api;
  struct Outcome {
    KafkaError error = KafkaError::none;
    std::optional<std::string> error_message;
    static void fields(auto& self, auto& io) { io(self.error, self.error_message); }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Outcome> results;  ///< In the order of the request.
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.results); }
};

struct CreateAclsRequest {
  static constexpr Api api = create_acls_api;
  using Response = CreateAclsResponse;
  std::vector<AclBinding> creations;
  static void fields(auto& self, auto& io) { io(self.creations); }
};

struct DeleteAclsResponse {
  static constexpr Api api = delete_acls_api;
  struct Deleted {
    KafkaError error = KafkaError::none;
    std::optional<std::string> error_message;
    AclBinding acl;
    static void fields(auto& self, auto& io) {
      io(self.error, self.error_message);
      AclBinding::fields(self.acl, io);
    }
  };
  struct Outcome {
    KafkaError error = KafkaError::none;
    std::optional<std::string> error_message;
    std::vector<Deleted> deleted;
    static void fields(auto& self, auto& io) { io(self.error, self.error_message, self.deleted); }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Outcome> results;  ///< One for each filter, in order.
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.results); }
};

struct DeleteAclsRequest {
  static constexpr Api api = delete_acls_api;
  using Response = DeleteAclsResponse;
  std::vector<AclBindingFilter> filters;
  static void fields(auto& self, auto& io) { io(self.filters); }
};

}  // namespace regent::wire
