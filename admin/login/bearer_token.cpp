#include "admin/login/bearer_token.h"

#include <algorithm>
#include <cctype>

#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/security/crypto.h"

namespace regent {
namespace {

/// Several times the largest that identity providers issue.
constexpr std::size_t most_token_bytes = 64 * kibibyte;

/// A member that gives seconds. Microsoft's endpoints write the number as a string.
std::optional<Duration> seconds_in(const Json& object, const char* name) {
  constexpr double most_seconds = 1e11;
  const auto found = object.find(name);
  if (found == object.end()) return std::nullopt;
  double seconds = found->is_number() ? found->get<double>() : 0;
  if (found->is_string()) {
    seconds = static_cast<double>(parse_integer(found->get<std::string>()).value_or(0));
  }
  if (seconds <= 0) return std::nullopt;
  return Duration(static_cast<std::int64_t>(std::min(seconds, most_seconds) * 1000));
}

std::optional<WallTime> jwt_expiry(std::string_view token) {
  const std::vector<std::string_view> parts = split(token, '.');
  if (parts.size() != 3) return std::nullopt;
  std::string encoded(parts[1]);
  std::ranges::replace(encoded, '-', '+');
  std::ranges::replace(encoded, '_', '/');
  encoded.append((4 - encoded.size() % 4) % 4, '=');
  const Result<Json> claims = parse_request_json(from_base64(encoded).value_or(""));
  const std::optional<Duration> since_epoch = claims ? seconds_in(*claims, "exp") : std::nullopt;
  return since_epoch ? std::optional(WallTime(*since_epoch)) : std::nullopt;
}

}  // namespace

Result<BearerToken> parse_bearer_token(std::string_view text, WallTime now) {
  const auto problem = [](const char* what) { return Error{ErrorCode::not_authorized, what}; };
  BearerToken token{std::string(trim(text))};
  if (token.text.starts_with('{')) {
    const Result<Json> reply = parse_request_json(token.text);
    if (!reply) return problem("gave JSON that is malformed");
    auto found = reply->find("access_token");
    if (found == reply->end()) found = reply->find("id_token");
    if (found == reply->end() || !found->is_string()) {
      return problem("gave JSON without an access_token");
    }
    token.text = trim(found->get<std::string>());
    if (const auto life = seconds_in(*reply, "expires_in")) token.expires_at = now + *life;
  }
  if (token.text.empty()) return problem("gave no token");
  const auto is_visible = [](char letter) { return letter > ' ' && letter <= '~'; };
  if (token.text.size() > most_token_bytes || !std::ranges::all_of(token.text, is_visible)) {
    return problem("gave something other than a token, which is one word of ASCII");
  }
  // An "exp" that has passed is more likely our clock's mistake than "expires_in" is.
  const std::optional<WallTime> claimed = jwt_expiry(token.text);
  if (claimed && (!token.expires_at || (*claimed > now && claimed < token.expires_at))) {
    token.expires_at = claimed;
  }
  return token;
}

Bytes oauthbearer_message(const std::string& token,
                          const std::map<std::string, std::string>& extensions) {
  constexpr char separator = '\x01';
  Bytes message = fmt::format("n,,{0}auth=Bearer {1}{0}", separator, token);
  for (const auto& [name, value] : extensions) message += name + '=' + value + separator;
  return message + separator;
}

std::string to_base64url(ByteView bytes) {
  std::string text = to_base64(bytes);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

std::string percent_encode(std::string_view text) {
  constexpr std::string_view unreserved_marks = "-._~";
  std::string encoded;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (std::isalnum(code) != 0 || unreserved_marks.find(letter) != std::string_view::npos) {
      encoded += letter;
    } else {
      encoded += fmt::format("%{:02X}", code);
    }
  }
  return encoded;
}

}  // namespace regent
