#include <doctest/doctest.h>

#include "admin/login/aws_credentials.h"
#include "admin/login/expiring_cache.h"
#include "admin/login/token_endpoint.h"

namespace regent {
namespace {

constexpr WallTime epoch{1000s};

/// Numbers its tokens from 1.
struct CountingIssuer {
  WallTime now = epoch;
  std::optional<Duration> life = 100s;
  bool is_down = false;
  int asked = 0;
  ExpiringCache<BearerToken> cache{[this] { return issue(); }, 24h, [this] { return now; }};

  Result<BearerToken> issue() {
    ++asked;
    if (is_down) return Error{ErrorCode::unreachable, "down"};
    return BearerToken{std::to_string(asked), life ? std::optional(now + *life) : std::nullopt};
  }
  std::string token_at(Duration time) {
    now = epoch + time;
    const Result<BearerToken> token = cache.get();
    return token ? token->text : token.error().message;
  }
};

TEST_CASE("a token is renewed halfway through its life") {
  CountingIssuer issuer;
  CHECK(issuer.token_at(0s) == "1");
  CHECK(issuer.token_at(49s) == "1");
  CHECK(issuer.token_at(50s) == "2");
}

TEST_CASE("a token whose expiry is unknown or past is kept for a minute") {
  CountingIssuer issuer;
  SUBCASE("unknown") { issuer.life.reset(); }
  SUBCASE("past") { issuer.life = -1h; }
  CHECK(issuer.token_at(0s) == "1");
  CHECK(issuer.token_at(59s) == "1");
  CHECK(issuer.token_at(60s) == "2");
}

TEST_CASE("a token serves through an outage until it expires, and the issuer is not flooded") {
  CountingIssuer issuer;
  issuer.token_at(0s);
  issuer.is_down = true;
  for (Duration time = 50s; time < 98s; time += 100ms) CHECK(issuer.token_at(time) == "1");
  CHECK(issuer.asked < 15);
  CHECK(issuer.token_at(99s) == "down");
  issuer.is_down = false;
  const std::string renewed = issuer.token_at(102s);
  CHECK(renewed == std::to_string(issuer.asked));
}

TEST_CASE("a token expires at the earlier of its claim and what the endpoint says") {
  const auto expiry = [](const std::string& claims, const std::string& more) {
    const std::string reply =
        fmt::format(R"({{"access_token": "e30.{}.c2ln"{}}})", to_base64url(claims), more);
    return parse_bearer_token(reply, epoch)->expires_at.value_or(epoch) - epoch;
  };
  CHECK(expiry(R"({"exp": 1060.5, "name": "???>>>"})", "") == 60'500ms);
  CHECK(expiry(R"({"exp": 1060})", R"(, "expires_in": 30)") == 30s);
  CHECK(expiry(R"({"exp": 1060})", R"(, "expires_in": "90")") == 60s);
  CHECK(expiry(R"({"exp": 900})", R"(, "expires_in": 90)") == 90s);
  CHECK(expiry(R"({"exp": 1e300})", "") > 24h);
  CHECK(expiry("[1]", R"(, "expires_in": null)") == 0s);
}

TEST_CASE("token endpoints' URLs") {
  const auto parts = [](const char* text) {
    const std::optional<TokenUrl> url = parse_token_url(text);
    return url ? fmt::format("{} {} {}", to_string(url->server), url->authority, url->target) : "";
  };
  CHECK(parts("HTTPS://idp.example/a/b?c=d#e") == "idp.example:443 idp.example /a/b?c=d");
  CHECK(parts("http://[::1]?a") == "[::1]:80 [::1] /?a");
  CHECK(parts("http://[::1]:8080/") == "[::1]:8080 [::1]:8080 /");
  for (const char* text :
       {"idp/token", "ftp://idp/", "http:///a", "http://a:0/", "http://a/b\r\nc"}) {
    CHECK(parts(text).empty());
  }
}

TEST_CASE("the region in the name of an MSK broker") {
  CHECK(aws_region_of("b-1.us-east-1.abc123.c2.kafka.eu-west-2.amazonaws.com") == "eu-west-2");
  CHECK(aws_region_of("boot-a.c1.kafka-serverless.us-gov-west-1.amazonaws.com") == "us-gov-west-1");
  CHECK(aws_region_of("b-2.a.b.c3.kafka.cn-north-1.amazonaws.com.cn") == "cn-north-1");
  CHECK_FALSE(aws_region_of("kafka.my-site-1.example.com").has_value());
  CHECK_FALSE(aws_region_of("ec2-1-2-3-4.compute-1.amazonaws.com").has_value());
}

}  // namespace
}  // namespace regent
