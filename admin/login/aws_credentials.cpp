#include "admin/login/aws_credentials.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "admin/login/credential_command.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/config/files/kafka_opts.h"

namespace regent {
namespace {

using AwsProfile = std::map<std::string, std::string>;

std::string aws_variable(const ConfigEnvironment& environment, const std::string& name) {
  return std::string(trim(environment.variable(name).value_or("")));
}

/// The name in "[name]" or, in the config file, in "[profile name]". Empty for other sections.
std::string_view profile_of_heading(std::string_view line, bool is_config_file) {
  constexpr std::string_view prefix = "profile ";
  const std::string_view name = trim(line.substr(1, line.find(']') - 1));
  if (!is_config_file || name == "default") return name;
  return name.starts_with(prefix) ? trim(name.substr(prefix.size())) : "";
}

void add_profile_settings(std::string_view text, const std::string& name, bool is_config_file,
                          AwsProfile& profile) {
  bool is_inside = false;
  bool is_nested = false;
  for (std::string_view line : split(text, '\n')) {
    // A setting with no value, such as "s3 =", has settings of its own indented below it.
    if (is_nested && (line.starts_with(' ') || line.starts_with('\t'))) continue;
    for (const char* comment : {" #", " ;", "\t#", "\t;"})
      line = line.substr(0, line.find(comment));
    line = trim(line);
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    if (line.starts_with('[')) is_inside = profile_of_heading(line, is_config_file) == name;
    const std::size_t equals = line.find('=');
    is_nested = equals == line.size() - 1;
    if (!is_inside || is_nested || equals == std::string_view::npos) continue;
    profile[lower_case(trim(line.substr(0, equals)))] = trim(line.substr(equals + 1));
  }
}

/// The profile's settings from both files, of which the credentials file wins.
Result<AwsProfile> read_aws_profile(const ConfigEnvironment& environment, const std::string& name) {
  AwsProfile profile;
  const std::string home = aws_variable(environment, "HOME");
  for (const bool is_config_file : {true, false}) {
    std::string path = aws_variable(
        environment, is_config_file ? "AWS_CONFIG_FILE" : "AWS_SHARED_CREDENTIALS_FILE");
    if (path.empty()) path = is_config_file ? "~/.aws/config" : "~/.aws/credentials";
    if (path.starts_with("~/")) path.replace(0, 1, home);
    std::error_code ignored;
    if (!std::filesystem::exists(path, ignored)) continue;
    REGENT_ASSIGN(text, environment.read_file(path));
    add_profile_settings(text, name, is_config_file, profile);
  }
  return profile;
}

std::string chosen_aws_profile(const ConfigEnvironment& environment, const std::string& named) {
  if (!named.empty()) return named;
  return java_property(environment, "aws.profile")
      .value_or(aws_variable(environment, "AWS_PROFILE"));
}

Result<AwsKeys> keys_from_process(const std::string& command, const std::string& source) {
  const std::string name = "the credential_process of " + source;
  REGENT_ASSIGN(output, run_credential_command(command, name));
  const Result<Json> reply = parse_request_json(output);
  const auto text = [&](const char* key) {
    const bool is_given = reply && reply->contains(key) && reply->at(key).is_string();
    return is_given ? reply->at(key).get<std::string>() : "";
  };
  AwsKeys keys{text("AccessKeyId"), text("SecretAccessKey"), text("SessionToken"), {}, source};
  if (keys.id.empty() || keys.secret.empty() || !reply->contains("Version") ||
      reply->at("Version") != 1) {
    return fail(ErrorCode::not_authorized,
                "{} did not print JSON with \"Version\": 1, AccessKeyId and SecretAccessKey", name);
  }
  // The AWS CLI writes UTC as an offset. Keys with any other offset are soon asked for again.
  std::string expiry = text("Expiration");
  if (expiry.ends_with("+00:00")) expiry = expiry.substr(0, expiry.rfind('+')) + 'Z';
  keys.expires_at = parse_wall_time(expiry);
  return keys;
}

Result<AwsKeys> keys_from_profile(AwsProfile profile, const std::string& name) {
  const std::string source = "the AWS profile " + printable(name);
  for (const char* key : {"role_arn", "sso_session", "sso_start_url", "login_session"}) {
    if (!profile.contains(key)) continue;
    return fail(ErrorCode::invalid_config, "{} has {}, but Regent does not {}. {}", source, key,
                key == std::string_view("role_arn") ? "assume roles" : "sign in to AWS",
                aws_export_advice);
  }
  if (profile.contains("credential_process")) {
    return keys_from_process(profile["credential_process"], source);
  }
  AwsKeys keys{profile["aws_access_key_id"],
               profile["aws_secret_access_key"],
               profile["aws_session_token"],
               {},
               source};
  if (!keys.id.empty() && !keys.secret.empty()) return keys;
  return fail(ErrorCode::invalid_config,
              "no AWS keys were found: {} is missing, or lacks aws_access_key_id and "
              "aws_secret_access_key or a credential_process. Regent takes keys from a profile or "
              "from $AWS_ACCESS_KEY_ID and $AWS_SECRET_ACCESS_KEY, and never asks an instance's or "
              "a container's metadata service. {}",
              source, aws_export_advice);
}

}  // namespace

Result<AwsKeys> find_aws_keys(const ConfigEnvironment& environment, const std::string& profile) {
  if (profile.empty()) {
    const auto variable = [&](const char* name) { return aws_variable(environment, name); };
    const auto property = [&](const char* name) {
      return java_property(environment, name).value_or("");
    };
    const AwsKeys given[] = {{variable("AWS_ACCESS_KEY_ID"),
                              variable("AWS_SECRET_ACCESS_KEY"),
                              variable("AWS_SESSION_TOKEN"),
                              {},
                              "the environment"},
                             {property("aws.accessKeyId"),
                              property("aws.secretAccessKey"),
                              property("aws.sessionToken"),
                              {},
                              "$KAFKA_OPTS"}};
    for (const AwsKeys& keys : given) {
      if (!keys.id.empty() && !keys.secret.empty()) return keys;
    }
    // Amazon's library would use this before a profile, so a profile would be another identity.
    if (!variable("AWS_WEB_IDENTITY_TOKEN_FILE").empty()) {
      return fail(ErrorCode::invalid_config,
                  "$AWS_WEB_IDENTITY_TOKEN_FILE is set, but Regent does not assume roles. {}, and "
                  "give its name as awsProfileName in sasl.jaas.config",
                  aws_export_advice);
    }
  }
  std::string name = chosen_aws_profile(environment, profile);
  if (name.empty()) name = "default";
  REGENT_ASSIGN(settings, read_aws_profile(environment, name));
  return keys_from_profile(std::move(settings), name);
}

std::optional<std::string> aws_region_of(std::string_view host) {
  const std::string name = lower_case(host);
  for (const std::string_view domain :
       {".amazonaws.com", ".amazonaws.com.cn", ".api.aws", ".on.aws"}) {
    if (!name.ends_with(domain)) continue;
    const std::string before = name.substr(0, name.size() - domain.size());
    std::string label = before.substr(before.rfind('.') + 1);
    const std::vector<std::string_view> words = split(label, '-');
    if (words.size() >= 3 && parse_integer(words.back())) return label;
  }
  return std::nullopt;
}

Result<std::string> configured_aws_region(const ConfigEnvironment& environment,
                                          const std::string& profile) {
  for (const std::string& region :
       {java_property(environment, "aws.region").value_or(""),
        aws_variable(environment, "AWS_REGION"), aws_variable(environment, "AWS_DEFAULT_REGION")}) {
    if (!region.empty()) return region;
  }
  const std::string name = chosen_aws_profile(environment, profile);
  REGENT_ASSIGN(settings, read_aws_profile(environment, name.empty() ? "default" : name));
  return settings["region"];
}

}  // namespace regent
