#pragma once

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api delete_topics_api{.key = ApiKey::delete_topics,
                                       .name = "DeleteTopics",
                                       .min_version = 1,
                                       .max_version = 6,
                                       .first_flexible = 4};

struct DeleteTopicsResponse {
  static constexpr Api api = delete_topics_api;
  struct Topic {
    std::optional<std::string> name;
    TopicId id;
    KafkaError error = KafkaError::none;
    std::optional<std::string> error_message;
    static void fields(auto& self, auto& io) {
      io.nullable_since(6, self.name);
      io.since(6, self.id);
      io(self.error);
      io.since(5, self.error_message);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.topics); }
};

struct DeleteTopicsRequest {
  static constexpr Api api = delete_topics_api;
  using Response = DeleteTopicsResponse;
  struct Topic {
    std::optional<std::string> name;  ///< None when deleting by id.
    TopicId id;
    static void fields(auto& self, auto& io) { io(self.name, self.id); }
  };

  std::vector<Topic> topics;       ///< From version 6.
  std::vector<std::string> names;  ///< Up to version 5.
  std::int32_t timeout_ms = 0;
  static void fields(auto& self, auto& io) {
    io.since(6, self.topics);
    io.between(0, 5, self.names);
    io(self.timeout_ms);
  }
};

}  // namespace regent::wire
