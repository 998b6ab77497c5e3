#pragma once

#include <map>

#include "admin/http/credentials.h"
#include "admin/kafka/call.h"
#include "cluster/wire/api_versions.h"

namespace regent {

/// One connection to a Kafka port, with one request in flight. Every byte that the tools send to
/// such a port goes through here, and open() is the whole handshake.
class KafkaConnection {
 public:
  /// Connects, learns which versions are served and logs in. Errors are `unreachable`, in a few
  /// words, or not_authorized.
  static Result<KafkaConnection> open(const Endpoint& endpoint, const Credentials& credentials,
                                      const Deadline& deadline);

  /// The highest version that both sides have, or `unsupported`.
  Result<wire::Version> version_for(const wire::Api& api, wire::Version least = 0) const;
  bool serves(wire::ApiKey key) const { return served_.contains(key); }

  /// Sends the call, renewing the SASL session first if it is about to expire. If renewal gets no
  /// answer, a change fails unsent as broker_down. After that or `unreachable`, reconnect.
  Status exchange(const KafkaCall& call, const Deadline& deadline);
  template <class Request>
  Result<typename Request::Response> ask(const Request& request, const Deadline& deadline) {
    typename Request::Response response;
    REGENT_TRY(exchange(call_for(request, response, {}), deadline));
    return response;
  }
  /// A round trip that asks for nothing.
  Status ping(const Deadline& deadline);
  /// Whether the peer has closed the connection, as opposed to being slow. Once this has been
  /// called, the connection cannot carry other requests.
  bool is_closed(const Deadline& deadline);

  const Endpoint& endpoint() const { return endpoint_; }
  Instant last_answer() const { return last_answer_; }
  /// When the broker's quota throttle ends. Until then it reads nothing from this connection.
  Instant muted_until() const { return muted_until_; }

 private:
  KafkaConnection(Socket socket, Endpoint endpoint)
      : socket_(std::move(socket)), endpoint_(std::move(endpoint)) {}
  Status log_in(const Deadline& deadline);
  Status renew_session(const Deadline& deadline);
  Result<Bytes> round_trip(ByteView frame, std::int32_t most_bytes, const Deadline& deadline);
  Status exchange_as(const KafkaCall& call, wire::Version version, const Deadline& deadline);

  Socket socket_;
  Endpoint endpoint_;
  std::map<wire::ApiKey, wire::ApiVersionsResponse::Range> served_;
  std::int32_t last_correlation_id_ = 0;
  Instant last_answer_;
  Instant muted_until_;
  Credentials credentials_;
  Instant renew_at_ = Instant::max();  ///< From then on, a request is preceded by a new login.
  Instant renewable_from_;
  bool renewal_failed_ = false;
};

}  // namespace regent
