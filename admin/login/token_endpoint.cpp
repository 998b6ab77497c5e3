#include "admin/login/token_endpoint.h"

#include <algorithm>
#include <thread>

#include "admin/http/exchange.h"
#include "admin/login/expiring_cache.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/config/files/security_keys.h"
#include "cluster/security/crypto.h"

namespace regent {
namespace {

constexpr std::size_t most_token_reply_bytes = mebibyte;
constexpr Duration first_token_retry_pause = 100ms;
constexpr Duration last_token_retry_pause = 400ms;

std::string basic_credentials(const TokenEndpoint& endpoint) {
  const auto spelt = [&](const std::string& text) {
    return endpoint.encodes_header ? percent_encode(text) : text;
  };
  return to_base64(spelt(endpoint.client_id) + ':' + spelt(endpoint.client_secret));
}

Result<HttpResponse> post_grant(const TokenEndpoint& endpoint, const Deadline& deadline) {
  HttpRequest request{.method = "POST",
                      .path = endpoint.url.target,
                      .headers = {{"host", endpoint.url.authority},
                                  {"accept", "application/json"},
                                  {"accept-encoding", "identity"},
                                  {"authorization", "Basic " + basic_credentials(endpoint)},
                                  {"cache-control", "no-cache"},
                                  {"content-type", "application/x-www-form-urlencoded"}},
                      .body = "grant_type=client_credentials"};
  if (!endpoint.scope.empty()) request.body += "&scope=" + percent_encode(endpoint.scope);
  REGENT_ASSIGN(socket, Socket::connect(endpoint.url.server, deadline));
  if (endpoint.url.secure) {
    REGENT_TRY(socket.secure(endpoint.tls->connect_to(endpoint.url.server.host), deadline));
  }
  return send_http(socket, endpoint.url.server, request, deadline, most_token_reply_bytes);
}

/// The error fields of RFC 6749 and of Okta. Nothing else of a reply is shown.
std::string stated_reason(const TokenEndpoint& endpoint, const std::string& body) {
  constexpr std::size_t longest_reason = 300;
  const Result<Json> reply = parse_request_json(body);
  std::string reason;
  for (const char* name : {"error", "error_description", "errorCode", "errorSummary"}) {
    if (!reply || !reply->contains(name) || !reply->at(name).is_string()) continue;
    reason += ": " + printable(reply->at(name).get<std::string>());
  }
  for (const std::string& secret : {basic_credentials(endpoint), endpoint.client_secret,
                                    percent_encode(endpoint.client_secret)}) {
    reason = conceal(std::move(reason), secret);
  }
  return printable(reason.substr(0, longest_reason));
}

/// An error's message is worded to follow the endpoint's name.
Result<BearerToken> attempt_grant(const TokenEndpoint& endpoint, const Deadline& deadline) {
  const WallTime asked_at = token_clock_now();
  const Result<HttpResponse> response = post_grant(endpoint, deadline);
  if (!response && response.error().code == ErrorCode::not_authorized) {
    return fail(ErrorCode::not_authorized,
                "cannot be used: {}. As in Kafka, its ssl.* settings are options inside "
                "sasl.jaas.config",
                response.error().message);
  }
  if (!response) {
    return fail(ErrorCode::unreachable, "does not answer ({})", response.error().message);
  }
  const int status = response->status;
  if (status == 200 || status == 201) {
    if (trim(response->body).starts_with('{')) return parse_bearer_token(response->body, asked_at);
    return Error{ErrorCode::not_authorized, "did not answer with JSON; check its URL"};
  }
  if (status / 100 == 3) {
    return fail(ErrorCode::not_authorized,
                "redirects (HTTP {}), and the client's secret goes only where the file says; put "
                "the final URL in sasl.oauthbearer.token.endpoint.url",
                status);
  }
  const std::string reason = stated_reason(endpoint, response->body);
  if (status >= 500 || status == 408 || status == 429) {
    return fail(ErrorCode::unreachable, "failed (HTTP {}){}", status, reason);
  }
  return fail(ErrorCode::not_authorized, "refused the client {} (HTTP {}){}",
              printable(endpoint.client_id), status, reason);
}

}  // namespace

std::string TokenUrl::shown() const {
  return fmt::format("{}://{}{}", secure ? "https" : "http", authority,
                     target.substr(0, target.find('?')));
}

std::optional<TokenUrl> parse_token_url(std::string_view text) {
  TokenUrl url{.secure = lower_case(text).starts_with("https://")};
  if (!url.secure && !lower_case(text).starts_with("http://")) return std::nullopt;
  if (std::ranges::any_of(text, [](char letter) { return letter <= ' ' || letter > '~'; })) {
    return std::nullopt;
  }
  text = text.substr(0, text.find('#')).substr(text.find('/') + 2);
  url.authority = text.substr(0, text.find_first_of("/?"));
  url.target = text.substr(url.authority.size());
  if (!url.target.starts_with('/')) url.target.insert(0, "/");
  const bool has_port =
      !url.authority.ends_with(']') && url.authority.find(':') != std::string::npos;
  const std::optional<Endpoint> server =
      parse_listen_address(url.authority + (has_port     ? ""
                                            : url.secure ? ":443"
                                                         : ":80"));
  if (!server || server->host.empty() || url.authority.find('@') != std::string::npos) {
    return std::nullopt;
  }
  url.server = *server;
  return url;
}

Result<BearerToken> request_token(const TokenEndpoint& endpoint) {
  const Deadline deadline = Deadline::of(endpoint.timeout);
  for (Duration pause = first_token_retry_pause;; pause *= 2) {
    Result<BearerToken> token = attempt_grant(endpoint, deadline);
    if (token) return token;
    if (token.error().code != ErrorCode::unreachable || pause > last_token_retry_pause ||
        std::chrono::steady_clock::now() + pause >= deadline.at) {
      return fail(token.error().code, "the token endpoint {} {}", endpoint.url.shown(),
                  token.error().message);
    }
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace regent
