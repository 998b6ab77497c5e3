#pragma once

// DescribeUserScramCredentials and AlterUserScramCredentials.

#include "cluster/wire/schema.h"

namespace regent::wire {

inline constexpr Api describe_user_scram_credentials_api{
    .key = ApiKey::describe_user_scram_credentials, .name = "DescribeUserScramCredentials"};

inline constexpr Api alter_user_scram_credentials_api{.key = ApiKey::alter_user_scram_credentials,
                                                      .name = "AlterUserScramCredentials"};

enum class ScramCode : std::int8_t { unknown, sha_256, sha_512 };

struct DescribeUserScramCredentialsResponse {
  static constexpr Api api = describe_user_scram_credentials_api;
  struct Credential {
    ScramCode mechanism{};
    std::int32_t iterations = 0;
    static void fields(auto& self, auto& io) { io(self.mechanism, self.iterations); }
  };
  struct User {
    std::string name;
    KafkaError error = KafkaError::none;
    std::optional<std::string> error_message;
    std::vector<Credential> credentials;
    static void fields(auto& self, auto& io) {
      io(self.name, self.error, self.error_message, self.credentials);
    }
  };

  std::int32_t throttle_time_ms = 0;
  KafkaError error = KafkaError::none;
  std::optional<std::string> error_message;
  std::vector<User> results;
  static void fields(auto& self, auto& io) {
    io(self.throttle_time_ms, self.error, self.error_message, self.results);
  }
};

struct DescribeUserScramCredentialsRequest {
  static constexpr Api api = describe_user_scram_credentials_api;
  using Response = DescribeUserScramCredentialsResponse;
  struct User {
    std::string name;
    static void fields(auto& self, auto& io) { io(self.name); }
  };

  std::optional<std::vector<User>> users;  ///< Null or empty means all.
  static void fields(auto& self, auto& io) { io(self.users); }
};

struct AlterUserScramCredentialsResponse {
  static constexpr Api api = alter_user_scram_credentials_api;
  struct Outcome {
    std::string user;
    KafkaError error = KafkaError::none;
    std::optional<std::string> error_message;
    static void fields(auto& self, auto& io) { io(self.user, self.error, self.error_message); }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Outcome> results;  ///< One for each user.
  static void fields(auto& self, auto& io) { io(self.throttle_time_ms, self.results); }
};

/// Kafka's KRaft controller refuses to change one user twice in a request, even for two mechanisms.
struct AlterUserScramCredentialsRequest {
  static constexpr Api api = alter_user_scram_credentials_api;
  using Response = AlterUserScramCredentialsResponse;
  struct Deletion {
    std::string user;
    ScramCode mechanism{};
    static void fields(auto& self, auto& io) { io(self.user, self.mechanism); }
  };
  struct Upsertion {
    std::string user;
    ScramCode mechanism{};
    std::int32_t iterations = 0;
    ByteView salt;
    ByteView salted_password;
    static void fields(auto& self, auto& io) {
      io(self.user, self.mechanism, self.iterations, self.salt, self.salted_password);
    }
  };

  std::vector<Deletion> deletions;
  std::vector<Upsertion> upsertions;
  static void fields(auto& self, auto& io) { io(self.deletions, self.upsertions); }
};

}  // namespace regent::wire
