#pragma once

// DescribeClientQuotas and AlterClientQuotas.

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api describe_client_quotas_api{.key = ApiKey::describe_client_quotas,
                                                .name = "DescribeClientQuotas",
                                                .min_version = 0,
                                                .max_version = 1,
                                                .first_flexible = 1};

inline constexpr Api alter_client_quotas_api{.key = ApiKey::alter_client_quotas,
                                             .name = "AlterClientQuotas",
                                             .min_version = 0,
                                             .max_version = 1,
                                             .first_flexible = 1};

inline constexpr std::string_view user_entity = "user";
inline constexpr std::string_view client_id_entity = "client-id";
inline constexpr std::string_view ip_entity = "ip";

struct EntityPart {
  std::string type;
  std::optional<std::string> name;  ///< Null is the default.
  static void fields(auto& self, auto& io) { io(self.type, self.name); }
};

struct DescribeClientQuotasResponse {
  static constexpr Api api = describe_client_quotas_api;
  struct Value {
    std::string key;
    double value = 0;
    static void fields(auto& self, auto& io) { io(self.key, self.value); }
  };
  struct Entry {
    std::vector<EntityPart> entity;
    std::vector<Value> values;
    static void fields(auto& self, auto& io) { io(self.entity, self.values); }
  };

  std::int32_t throttle_time_ms = 0;
  KafkaError error = KafkaError::none;
  std::optional<std::string> error_message;
  std::optional<std::vector<Entry>> entries;
  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms, self.error, self.error_message, self.entries);
  }
};

enum class QuotaMatch : std::int8_t { exact, default_entity, any };

struct DescribeClientQuotasRequest {
  static constexpr Api api = describe_client_quotas_api;
  using Response = DescribeClientQuotasResponse;
  struct Component {
    std::string type;
    QuotaMatch match = QuotaMatch::any;
    std::optional<std::string> name;  ///< Only for `exact`.
    static void fields(auto& self, auto& io) { io(self.type, self.match, self.name); }
  };

  std::vector<Component> components;
  bool strict = false;  ///< Leaves out entities that have a part of any other type.
  static void fields(auto& self, auto& io) { io(self.components, self.strict); }
};

struct AlterClientQuotasResponse {
  static constexpr Api api = alter_client_quotas_api;
  struct Outcome {
    KafkaError error = KafkaError::none;
    std::optional<std::string> error_message;
    std::vector<EntityPart> entity;
    static void fields(auto& self, auto& io) { io(self.error, self.error_message, self.entity); }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Outcome> results;
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.results); }
};

struct AlterClientQuotasRequest {
  static constexpr Api api = alter_client_quotas_api;
  using Response = AlterClientQuotasResponse;
  struct Edit {
    std::string key;
    double value = 0;
    bool remove = false;
    static void fields(auto& self, auto& io) { io(self.key, self.value, self.remove); }
  };
  struct Entry {
    std::vector<EntityPart> entity;
    std::vector<Edit> edits;
    static void fields(auto& self, auto& io) { io(self.entity, self.edits); }
  };

  std::vector<Entry> entries;
  bool validate_only = false;
  static void fields(auto& self, auto& io) { io(self.entries, self.validate_only); }
};

}  // namespace regent::wire
