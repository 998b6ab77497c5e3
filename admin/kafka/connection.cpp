#include "admin/kafka/connection.h"

#include <thread>

#include "cluster/security/sasl_client.h"

namespace regent {
namespace {

/// An HTTP or TLS reply, read as a frame size, exceeds both this limit and the next.
constexpr std::int32_t max_greeting_bytes = 64 * kibibyte;
/// Room for the metadata of a few million partitions.
constexpr std::int32_t max_response_bytes = 256 * mebibyte;
/// Kafka refuses a second renewal of a session within this time (KafkaChannel).
constexpr Duration least_renewal_interval = 1s;

Error not_a_kafka_port() {
  return {
      ErrorCode::unreachable,
      "what answers there is not a plaintext Kafka port; if it uses TLS, give --command-config"};
}

Bytes with_size(ByteView frame) {
  Bytes sized;
  append_big_endian(sized, static_cast<std::int32_t>(frame.size()));
  return sized.append(frame);
}

}  // namespace

Result<KafkaConnection> KafkaConnection::open(const Endpoint& endpoint,
                                              const Credentials& credentials,
                                              const Deadline& deadline) {
  REGENT_ASSIGN(socket, credentials.dial_kafka_port(endpoint, deadline));
  KafkaConnection connection(std::move(socket), endpoint);
  if (Status greeted = connection.ping(deadline); !greeted) {
    // A TLS port answers plaintext with an alert on Kafka, but just hangs up with OpenSSL.
    if (credentials.uses_tls() || greeted.error().message != "connection closed")
      return greeted.error();
    return Error{ErrorCode::unreachable,
                 "connection closed; if it uses TLS, give --command-config"};
  }
  connection.credentials_ = credentials;
  if (credentials.uses_sasl()) REGENT_TRY(connection.log_in(deadline));
  if (!credentials.preamble().empty()) {
    REGENT_TRY(connection.socket_.write_all(with_size(credentials.preamble()), deadline));
  }
  return connection;
}

Status KafkaConnection::log_in(const Deadline& deadline) {
  REGENT_ASSIGN(client, credentials_.begin_login(endpoint_.host));
  Instant last_sent;
  for (std::optional<Bytes> request = client.first_request(); request;) {
    last_sent = std::chrono::steady_clock::now();
    REGENT_ASSIGN(reply, round_trip(*request, max_greeting_bytes, deadline));
    Result<std::optional<Bytes>> next = client.take_response(reply);
    if (!next) return credentials_.login_failure(next.error());
    request = *std::move(next);
  }
  // The session began after the last request was sent. Its second half is the margin for requests
  // that reach the broker late. The bound keeps a huge lifetime from overflowing the clock.
  const std::optional<Duration> lifetime = client.session_lifetime();
  renew_at_ = lifetime ? last_sent + std::min<Duration>(*lifetime / 2, 24h) : Instant::max();
  return {};
}

/// Kafka closes a connection only when an expired session sends something other than a login. So an
/// idle connection needs no timer, and can be renewed however late.
Status KafkaConnection::renew_session(const Deadline& deadline) {
  if (renewal_failed_) return Error{ErrorCode::unreachable, "its login could not be renewed"};
  if (std::chrono::steady_clock::now() < renew_at_) return {};
  std::this_thread::sleep_until(std::min(renewable_from_, deadline.at));
  Status renewed = std::chrono::steady_clock::now() < renewable_from_
                       ? Error{ErrorCode::unreachable, "no time was left to renew the login"}
                       : log_in(deadline);
  renewable_from_ = std::chrono::steady_clock::now() + least_renewal_interval;
  renewal_failed_ = !renewed;
  // Clearing last_answer_ makes the owner ping the connection before using it again.
  if (renewal_failed_) last_answer_ = {};
  return renewed;
}

Result<Bytes> KafkaConnection::round_trip(ByteView frame, std::int32_t most_bytes,
                                          const Deadline& deadline) {
  REGENT_TRY(socket_.write_all(with_size(frame), deadline));
  REGENT_ASSIGN(prefix, socket_.read_exactly(sizeof(std::int32_t), deadline));
  const auto size = load_big_endian<std::int32_t>(prefix.data());
  if (size >= 0 && size <= most_bytes) return socket_.read_exactly(size, deadline);
  if (served_.empty()) return not_a_kafka_port();
  return fail(ErrorCode::unreachable, "its reply claims to be {} bytes", size);
}

Status KafkaConnection::ping(const Deadline& deadline) {
  // Every Kafka serves version 0, and later ones add nothing that is used here.
  const wire::ApiVersionsRequest request;
  wire::ApiVersionsResponse response;
  REGENT_TRY(exchange_as(call_for(request, response, {}), 0, deadline));
  if (response.apis.empty()) return not_a_kafka_port();
  for (const auto& range : response.apis) served_[range.key] = range;
  return {};
}

bool KafkaConnection::is_closed(const Deadline& deadline) {
  // Send something first: a rebooted machine resets the connection only when data arrives.
  Status alive = socket_.write_all(
      with_size(wire::encode_request(wire::ApiVersionsRequest{}, 0, 0, "regent")), deadline);
  for (std::array<char, 4096> discarded{}; alive;) {
    const Result<std::size_t> got = socket_.read_some(discarded.data(), discarded.size(), deadline);
    if (got && *got == 0) return true;
    if (!got) alive = got.error();
  }
  return std::chrono::steady_clock::now() < deadline.at;
}

Result<wire::Version> KafkaConnection::version_for(const wire::Api& api,
                                                   wire::Version least) const {
  const auto found = served_.find(api.key);
  if (found == served_.end()) {
    return fail(ErrorCode::unsupported,
                "it does not serve {} requests; Regent needs a broker of Kafka 2.4 or later",
                api.name);
  }
  const auto& theirs = found->second;
  least = std::max(least, api.min_version);
  const wire::Version highest = std::min(api.max_version, theirs.max_version);
  if (highest >= std::max(least, theirs.min_version)) return highest;
  return fail(ErrorCode::unsupported,
              "it serves versions {} to {} of {} and this needs one of {} to {}, so {} is too old",
              theirs.min_version, theirs.max_version, api.name, least, api.max_version,
              theirs.max_version < least ? "the broker" : "this Regent");
}

Status KafkaConnection::exchange(const KafkaCall& call, const Deadline& deadline) {
  REGENT_ASSIGN(version, version_for(call.api, call.options.least_version));
  return exchange_as(call, version, deadline);
}

Status KafkaConnection::exchange_as(const KafkaCall& call, wire::Version version,
                                    const Deadline& deadline) {
  if (Status renewed = renew_session(deadline); !renewed) {
    // Report an unsent change as broker_down, since `unreachable` means that it may have been made.
    if (!call.changes || renewed.error().code != ErrorCode::unreachable) return renewed;
    return fail(ErrorCode::broker_down, "{} was not sent, since logging in again failed ({})",
                call.api.name, renewed.error().message);
  }
  const bool greeting = served_.empty();
  REGENT_ASSIGN(reply, round_trip(call.encode(version, ++last_correlation_id_),
                                  greeting ? max_greeting_bytes : max_response_bytes, deadline));
  const Result<std::int32_t> answered = wire::decode_correlation_id(reply);
  if (!answered || *answered != last_correlation_id_) return not_a_kafka_port();
  const Result<Duration> throttle = call.decode(reply, version);
  if (!throttle) {
    return greeting ? not_a_kafka_port() : Error{ErrorCode::unreachable, throttle.error().message};
  }
  last_answer_ = std::chrono::steady_clock::now();
  muted_until_ = last_answer_ + *throttle;
  return {};
}

}  // namespace regent
