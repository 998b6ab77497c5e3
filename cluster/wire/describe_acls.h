#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api describe_acls_api{.key = ApiKey::describe_acls,
                                       .name = "DescribeAcls",
                                       .min_version = 1,
                                       .max_version = 3,
                                       .first_flexible = 2};

enum class AclResourceType : std::int8_t { any = 1, topic, group, cluster, transactional_id };
enum class AclPatternType : std::int8_t { any = 1, match, literal, prefixed };
/// In a filter, this stands for any operation and for any permission.
inline constexpr std::int8_t acl_any = 1;

struct DescribeAclsResponse {
  static constexpr Api api = describe_acls_api;
  struct Acl {
    std::string principal;
    std::string host;
    std::int8_t operation = 0;
    std::int8_t permission = 0;
    static void fields(auto& self, auto& io) {
      io(self.principal, self.host, self.operation, self.permission);
    }
  };
  struct Resource {
    AclResourceType type{};
    std::string name;
    AclPatternType pattern{};
    std::vector<Acl> acls;
    static void fields(auto& self, auto& io) { io(self.type, self.name, self.pattern, self.acls); }
  };

  std::int32_t throttle_time_ms = 0;
  KafkaError error = KafkaError::none;
  std::optional<std::string> error_message;
  std::vector<Resource> resources;
  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms, self.error, self.error_message, self.resources);
  }
};

struct DescribeAclsRequest {
  static constexpr Api api = describe_acls_api;
  using Response = DescribeAclsResponse;

  AclResourceType type = AclResourceType::any;
  std::optional<std::string> name;
  AclPatternType pattern = AclPatternType::any;
  std::optional<std::string> principal;
  std::optional<std::string> host;
  std::int8_t operation = acl_any;
  std::int8_t permission = acl_any;
  static void fields(auto& self, auto& io) {
    io(self.type, self.name, self.pattern, self.principal, self.host, self.operation,
       self.permission);
  }
};

}  // namespace regent::wire
