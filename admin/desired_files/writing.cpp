#include "admin/desired_files/writing.h"

#include <yaml-cpp/emitter.h>
#include <yaml-cpp/emittermanip.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "admin/desired_files/documents.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// Kubernetes allows 253, but a file's name must hold this and a suffix.
constexpr std::size_t longest_object_name = 200;
constexpr std::string_view lower_alphanumerics = "abcdefghijklmnopqrstuvwxyz0123456789";

/// Text that every YAML reader takes for this text.
std::string yaml_text(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '_' || letter == '-';
  };
  if (!text.empty() && std::isalpha(static_cast<unsigned char>(text.front())) != 0 &&
      std::ranges::all_of(text, is_plain) && !yaml_boolean(text) && lower_case(text) != "null") {
    return text;
  }
  YAML::Emitter quoted;
  quoted << YAML::EscapeNonAscii << YAML::DoubleQuoted << text;
  return quoted.c_str();
}

/// Kubernetes' tools pass numbers through doubles, so one that a double would round is quoted.
std::string yaml_config_value(const std::string& value) {
  constexpr std::int64_t exact = std::int64_t{1} << 53;
  const std::optional<std::int64_t> number = parse_integer(value);
  const bool is_number =
      number && std::to_string(*number) == value && *number < exact && *number > -exact;
  return is_number || value == "true" || value == "false" ? value : yaml_text(value);
}

/// A valid name for the topic's object, which no other topic gets.
std::string object_name_for(const std::string& topic, const DesiredState& state,
                            std::set<std::string>& made_up) {
  if (is_object_name(topic)) return topic;
  std::string stem = lower_case(topic).substr(0, longest_object_name / 2);
  std::ranges::replace_if(stem, [](char it) { return it == '_' || it == '.'; }, '-');
  stem.erase(0, stem.find_first_not_of('-'));
  for (std::uint32_t mark = crc32c(topic);; ++mark) {
    std::string name = fmt::format("{}{}{:08x}", stem, stem.empty() ? "" : "-", mark);
    if (!state.topics.contains(name) && made_up.insert(name).second) return name;
  }
}

std::string object_head(std::string_view kind, const std::string& name,
                        const std::string& cluster) {
  return fmt::format(
      "apiVersion: kafka.strimzi.io/v1\nkind: {}\nmetadata:\n  name: {}\n  labels:\n    {}: {}\n"
      "spec:\n",
      kind, yaml_text(name), strimzi_cluster_label, yaml_text(cluster));
}

std::string topic_spec_text(const DesiredTopic& topic) {
  std::string text;
  if (topic.partitions) text += fmt::format("  partitions: {}\n", topic.partitions->value);
  if (topic.replicas) text += fmt::format("  replicas: {}\n", topic.replicas->value);
  if (!topic.configs.empty()) text += "  config:\n";
  for (const auto& [key, declared] : topic.configs) {
    text += fmt::format("    {}: {}\n", yaml_text(key), yaml_config_value(declared.value));
  }
  return text;
}

/// One rule for all the ACLs that differ only in their operation.
std::string acl_rules_text(const std::vector<Acl>& acls, const std::string& indent,
                           bool names_principals) {
  std::map<Acl, std::vector<std::string>> rules;
  for (Acl acl : acls) {
    const AclOperation operation = std::exchange(acl.operation, AclOperation::all);
    rules[acl].push_back(title_of(operation));
  }
  std::string text;
  for (const auto& [rule, operations] : rules) {
    std::vector<std::string> lines;
    if (names_principals) lines.push_back("principal: " + yaml_text(rule.principal));
    lines.emplace_back("resource:");
    lines.push_back("  type: " + resource_kind_words[static_cast<int>(rule.resource_type)]);
    if (rule.resource_type != ResourceKind::cluster)
      lines.push_back("  name: " + yaml_text(rule.name));
    if (rule.pattern_type == PatternType::prefixed) lines.emplace_back("  patternType: prefix");
    lines.push_back(fmt::format("operations: [{}]", join(operations, ", ")));
    if (rule.host != acl_wildcard) lines.push_back("host: " + yaml_text(rule.host));
    if (rule.permission == AclPermission::deny) lines.emplace_back("type: deny");
    text += fmt::format("{}- {}\n", indent, join(lines, "\n  " + indent));
  }
  return text;
}

std::string quota_line(std::string_view key, double value) {
  const auto* field = std::ranges::find(quota_field_keys, key, [](auto& it) { return it.second; });
  return fmt::format("{}: {}", field != std::end(quota_field_keys) ? field->first : key, value);
}

bool strimzi_has_acl(const Acl& acl) {
  return acl.resource_type <= ResourceKind::transactional_id &&
         acl.operation <= AclOperation::idempotent_write &&
         (acl.resource_type != ResourceKind::cluster || acl.pattern_type == PatternType::literal);
}

bool strimzi_has_quota(std::string_view key, double value) {
  return key == mutation_rate_key || (value == std::floor(value) && value <= INT32_MAX);
}

/// Sorts the access into KafkaUsers and the rest.
class AccessWriter {
 public:
  AccessWriter(const DesiredState& state, const DesiredState& described) : described_(described) {
    for (const auto& [id, login] : state.logins) add_login(id);
    for (const auto& [acl, where] : state.acls) {
      if (described.acls.contains(acl)) continue;
      if (UserParts* user = strimzi_has_acl(acl) ? parts_of(acl.principal) : nullptr) {
        user->acls.push_back(acl);
      } else if (is_left_to_us(acl.principal)) {
        other_acls_.push_back(acl);
      }
    }
    for (const auto& [entity, values] : state.quotas) add_quota(entity, values);
  }

  void write(const std::string& cluster, std::map<std::string, std::string>& texts) const {
    for (const auto& [name, user] : users_) {
      if (described_.users.contains(user.principal) ||
          described_.paused_users.contains(user.principal)) {
        continue;
      }
      std::string text = object_head("KafkaUser", name, cluster);
      if (!user.authentication.empty()) {
        text += fmt::format("  authentication:\n    type: {}\n", user.authentication);
      }
      if (!user.acls.empty()) {
        text += "  authorization:\n    type: simple\n    acls:\n" +
                acl_rules_text(user.acls, "      ", false);
      }
      if (!user.quotas.empty()) text += "  quotas:\n    " + join(user.quotas, "\n    ") + "\n";
      texts[fmt::format("users/{}.yaml", name)] = std::move(text);
    }
    std::string rest;
    if (!other_logins_.empty()) rest += "  users:\n" + other_logins_;
    if (!other_acls_.empty()) rest += "  acls:\n" + acl_rules_text(other_acls_, "    ", true);
    if (!other_quotas_.empty()) rest += "  quotas:\n" + other_quotas_;
    if (rest.empty()) return;
    texts[std::string(other_access_file)] = fmt::format(
        "# The access that a KafkaUser cannot describe. Regent reads this file; kubectl does not.\n"
        "apiVersion: {}\nkind: {}\nspec:\n{}",
        access_api_version, access_kind, rest);
  }

 private:
  struct UserParts {
    std::string principal;
    std::string authentication;
    std::vector<Acl> acls;
    std::vector<std::string> quotas;
  };

  /// Null unless a KafkaUser can stand for the principal. Of `app` and `CN=app`, only one can.
  UserParts* parts_of(const std::string& principal) {
    std::string name = short_principal(principal);
    const bool has_certificate = name.starts_with("CN=");
    if (has_certificate) name.erase(0, name.find('=') + 1);
    constexpr std::size_t longest_common_name = 64;
    if (!principal.starts_with(user_prefix) || !is_object_name(name) ||
        (has_certificate && name.size() > longest_common_name)) {
      return nullptr;
    }
    UserParts& parts =
        users_.try_emplace(name, UserParts{principal, has_certificate ? "tls-external" : ""})
            .first->second;
    return parts.principal == principal ? &parts : nullptr;
  }

  /// What a user has taken out of a file of their own must not come back in another.
  bool is_left_to_us(const std::string& principal) const {
    return !described_.other_principals.contains(principal);
  }

  void add_login(const CredentialId& id) {
    if (described_.logins.contains(id)) return;
    const bool fits = id.mechanism == ScramMechanism::scram_sha_512 && is_object_name(id.user);
    if (UserParts* user = fits ? parts_of(principal_of_user(id.user)) : nullptr) {
      user->authentication = "scram-sha-512";
    } else if (is_left_to_us(principal_of_user(id.user))) {
      other_logins_ += fmt::format("    - name: {}\n      mechanism: {}\n", yaml_text(id.user),
                                   scram_name(id.mechanism));
    }
  }

  void add_quota(const QuotaEntity& entity, const std::map<std::string, Declared<double>>& values) {
    const bool of_a_user = entity.user && !entity.has_client_id();
    const std::string principal = of_a_user ? principal_of_user(*entity.user) : "";
    const auto given = described_.quotas.find(entity);
    const bool has_own_file = given != described_.quotas.end();
    std::vector<std::string> lines;
    for (const auto& [key, declared] : values) {
      if (has_own_file && (!of_a_user || given->second.contains(key))) continue;
      if (UserParts* user =
              strimzi_has_quota(key, declared.value) ? parts_of(principal) : nullptr) {
        user->quotas.push_back(quota_line(key, declared.value));
      } else if (is_left_to_us(principal)) {
        lines.push_back(quota_line(key, declared.value));
      }
    }
    if (lines.empty()) return;
    std::vector<std::string> whom;
    if (entity.user) whom.push_back("user: " + yaml_text(*entity.user));
    if (entity.default_user) whom.emplace_back("userDefaults: true");
    if (entity.client_id) whom.push_back("clientId: " + yaml_text(*entity.client_id));
    if (entity.default_client_id) whom.emplace_back("clientDefaults: true");
    if (entity.ip) whom.push_back("ip: " + yaml_text(*entity.ip));
    if (entity.default_ip) whom.emplace_back("ipDefaults: true");
    other_quotas_ +=
        fmt::format("    - {}\n      {}\n", join(whom, "\n      "), join(lines, "\n      "));
  }

  const DesiredState& described_;
  std::map<std::string, UserParts> users_;  ///< By the name of the KafkaUser.
  std::vector<Acl> other_acls_;
  std::string other_logins_;
  std::string other_quotas_;
};

}  // namespace

bool is_object_name(std::string_view name) {
  const auto is_label = [](std::string_view label) {
    return !label.empty() && !label.starts_with('-') && !label.ends_with('-') &&
           std::ranges::all_of(label, [](char letter) {
             return letter == '-' || lower_alphanumerics.find(letter) != std::string_view::npos;
           });
  };
  return !name.empty() && name.size() <= longest_object_name &&
         std::ranges::all_of(split(name, '.'), is_label);
}

std::map<std::string, std::string> desired_texts(const DesiredState& state,
                                                 const DesiredState& described,
                                                 const std::string& strimzi_cluster) {
  std::map<std::string, std::string> texts;
  std::set<std::string> made_up;
  for (const auto& [name, topic] : state.topics) {
    if (described.topics.contains(name)) continue;
    const std::string object = object_name_for(name, state, made_up);
    texts[fmt::format("topics/{}.yaml", object)] =
        fmt::format("{}{}{}", object_head("KafkaTopic", object, strimzi_cluster),
                    object == name ? "" : fmt::format("  topicName: {}\n", yaml_text(name)),
                    topic_spec_text(topic));
  }
  AccessWriter(state, described).write(strimzi_cluster, texts);
  return texts;
}

}  // namespace regent
