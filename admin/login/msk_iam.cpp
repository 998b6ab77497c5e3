#include "admin/login/msk_iam.h"

#include "admin/login/aws_credentials.h"
#include "admin/login/bearer_token.h"
#include "admin/login/expiring_cache.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/security/crypto.h"
#include "cluster/security/sasl_client.h"

namespace regent {
namespace {

using QueryParameters = std::map<std::string, std::string>;

constexpr const char* signing_algorithm = "AWS4-HMAC-SHA256";
constexpr const char* msk_user_agent = "regent/" REGENT_VERSION;

std::string lower_hex(ByteView bytes) {
  std::string text;
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text;
}

std::string query_text(const QueryParameters& parameters) {
  std::vector<std::string> pairs;
  pairs.reserve(parameters.size());
  for (const auto& [name, value] : parameters) pairs.push_back(name + '=' + percent_encode(value));
  return join(pairs, "&");
}

/// The query of a presigned "GET /" at `host`, which is never sent there.
QueryParameters presign_connect(const AwsKeys& keys, const std::string& host,
                                const std::string& region, WallTime now) {
  std::string time = to_string(now);
  time = time.substr(0, time.find('.')) + 'Z';
  std::erase_if(time, [](char letter) { return letter == '-' || letter == ':'; });
  const std::vector<std::string> scope{time.substr(0, time.find('T')), region, "kafka-cluster",
                                       "aws4_request"};
  QueryParameters query{{"Action", "kafka-cluster:Connect"},
                        {"X-Amz-Algorithm", signing_algorithm},
                        {"X-Amz-Credential", keys.id + '/' + join(scope, "/")},
                        {"X-Amz-Date", time},
                        {"X-Amz-Expires", "900"},
                        {"X-Amz-SignedHeaders", "host"}};
  if (!keys.session_token.empty()) query["X-Amz-Security-Token"] = keys.session_token;

  const auto hashed = [](ByteView bytes) { return lower_hex(digest_of(Digest::sha_256, bytes)); };
  const std::string request =
      fmt::format("GET\n/\n{}\nhost:{}\n\nhost\n{}", query_text(query), host, hashed(""));
  const std::string statement =
      join({signing_algorithm, time, join(scope, "/"), hashed(request)}, "\n");
  Bytes key = "AWS4" + keys.secret;
  for (const std::string& part : scope) key = hmac(Digest::sha_256, key, part);
  query["X-Amz-Signature"] = lower_hex(hmac(Digest::sha_256, key, statement));
  return query;
}

class MskSigner final : public TokenSource {
 public:
  MskSigner(const ConfigEnvironment& environment, const std::string& profile, std::string region,
            MskMechanism mechanism)
      : region_(std::move(region)),
        mechanism_(mechanism),
        keys_([environment, profile] { return find_aws_keys(environment, profile); }) {}

  Status refresh() override {
    REGENT_TRY(keys_.get());
    return {};
  }

  Result<SaslClient> begin_login(const std::string& host) override {
    REGENT_ASSIGN(keys, keys_.get());
    const std::string region = aws_region_of(host).value_or(region_);
    if (region.empty()) {
      return Error{ErrorCode::invalid_config,
                   "its name does not tell its AWS region; set $AWS_REGION"};
    }
    const bool is_bearer = mechanism_ == MskMechanism::oauthbearer;
    const std::string signed_host = is_bearer ? "kafka." + region + ".amazonaws.com" : host;
    const QueryParameters query = presign_connect(keys, signed_host, region, token_clock_now());
    TokenLogin login{.mechanism = is_bearer ? "OAUTHBEARER" : "AWS_MSK_IAM",
                     .description = "the keys from " + keys.source,
                     .secrets = {keys.session_token, percent_encode(keys.session_token),
                                 query.at("X-Amz-Signature")}};
    if (is_bearer) {
      const std::string token =
          to_base64url(fmt::format("https://{}/?{}&User-Agent={}", signed_host, query_text(query),
                                   percent_encode(msk_user_agent)));
      login.secrets.push_back(token);
      login.message = oauthbearer_message(token, {});
    } else {
      Json payload{{"version", "2020_10_22"}, {"host", host}, {"user-agent", msk_user_agent}};
      for (const auto& [name, value] : query) payload[lower_case(name)] = value;
      login.message = dump_json(payload);
    }
    return SaslClient(std::move(login));
  }

 private:
  std::string region_;  ///< For hosts whose names do not tell theirs. It may be empty.
  MskMechanism mechanism_;
  ExpiringCache<AwsKeys> keys_;
};

}  // namespace

Result<std::shared_ptr<TokenSource>> read_msk_login(const ConfigEnvironment& environment,
                                                    const JaasEntry& module,
                                                    MskMechanism mechanism) {
  if (module.options.contains("awsRoleArn")) {
    return module.blame(fmt::format(
        "has awsRoleArn, but Regent does not assume roles. {}, where OTHER has the role_arn",
        aws_export_advice));
  }
  const std::string profile = module.option("awsProfileName");
  REGENT_ASSIGN(region, configured_aws_region(environment, profile));
  return {std::make_shared<MskSigner>(environment, profile, std::move(region), mechanism)};
}

}  // namespace regent
