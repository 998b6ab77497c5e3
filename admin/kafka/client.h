#pragma once

#include <memory>
#include <utility>

#include "admin/kafka/bootstrap.h"
#include "admin/kafka/connection.h"
#include "admin/kafka/errors.h"
#include "cluster/wire/metadata.h"

namespace regent {

struct KafkaClientOptions {
  std::vector<Endpoint> bootstrap_servers;  ///< Some may be dead or frozen.
  std::string cluster_id;                   ///< If set, any other cluster is wrong_cluster.
  Duration connect_timeout = 10s;           ///< For finding a broker that answers.
  Duration timeout = 30s;                   ///< For the answer to one request.
  bool read_only = false;                   ///< Whatever may change the cluster is not sent.
  Credentials credentials;
  /// Receives the cluster's id, on the caller's thread, before a change is sent.
  Callback<std::string_view> before_change = [](std::string_view) {};
  /// Once it is raised, calls fail at once. It must outlive the client.
  const Interrupt* stop = nullptr;
};

inline Endpoint endpoint_of(const wire::Node& node) {
  return {node.host, static_cast<std::uint16_t>(node.port)};
}

/// A blocking client of one cluster, Apache Kafka's or Regent's, for one thread. A request goes out
/// in the highest version that both sides have, after any pause that the broker has asked for, and
/// never to another cluster. The errors inside a response are the caller's: see errors.h.
///
/// Calls fail as `unsupported` with no version in common, as `broker_down` when the named broker
/// does not answer, and as `unreachable` when none does. A change that was sent but not answered is
/// `outcome_unknown`, and is not sent again.
class KafkaClient {
 public:
  template <class Request>
  using Answer = Result<typename Request::Response>;

  /// `first` is a broker of the right cluster that has just answered, which saves logging in again.
  static Result<std::unique_ptr<KafkaClient>> connect(
      KafkaClientOptions options, std::optional<GreetedBroker> first = std::nullopt);

  const std::string& cluster_id() const { return options_.cluster_id; }
  /// The brokers that were up at the latest metadata() call, or on connecting.
  const std::map<BrokerId, wire::Node>& brokers() const { return brokers_; }
  /// For a request's own timeout_ms: a little less than the client waits.
  std::int32_t timeout_ms() const;
  /// The version that ask_any() would use, or none if the broker shares no version with us.
  std::optional<wire::Version> version_of(const wire::Api& api) const;

  /// Fails once KafkaClientOptions::stop has been raised.
  Status check_not_stopped() const;

  /// Fetches the metadata of these topics, or of all. It never creates a topic.
  Result<wire::MetadataResponse> metadata(
      const std::optional<std::vector<std::string>>& topics = std::nullopt);

  template <class Request>
  Answer<Request> ask(BrokerId broker, const Request& request, AskOptions options = {}) {
    typename Request::Response response;
    const auto outcomes = run_on_each({{broker, call_for(request, response, options)}});
    REGENT_TRY(outcomes.at(broker));
    return response;
  }

  /// Asks the brokers in parallel, so that several silent ones cost only one timeout.
  template <class Request>
  std::map<BrokerId, Answer<Request>> ask_each(const std::map<BrokerId, Request>& requests,
                                               AskOptions options = {}) {
    std::map<BrokerId, typename Request::Response> responses;
    std::map<BrokerId, KafkaCall> calls;
    for (const auto& [id, request] : requests) {
      calls.emplace(id, call_for(request, responses[id], options));
    }
    std::map<BrokerId, Answer<Request>> answers;
    for (const auto& [id, status] : run_on_each(calls)) {
      answers.emplace(id, status ? Answer<Request>(std::move(responses[id])) : status.error());
    }
    return answers;
  }

  /// Asks any broker, staying with the same one for as long as it answers.
  template <class Request>
  Answer<Request> ask_any(const Request& request, AskOptions options = {}) {
    typename Request::Response response;
    REGENT_TRY(run_on_any(call_for(request, response, options)));
    return response;
  }

  /// Follows a controller that has moved, and waits out a mutation quota. `no_controller` if there
  /// is none for some seconds.
  template <class Request>
  Answer<Request> ask_controller(const Request& request, AskOptions options = {}) {
    typename Request::Response response;
    REGENT_TRY(run_on_controller(call_for(request, response, options), [&](wire::KafkaError error) {
      return refused_with(response, error);
    }));
    return response;
  }

  /// Runs `aside` on another thread while this one runs `meanwhile`. `aside` gets a client of its
  /// own, which borrows the connections of ask() and ask_each(), and must only read.
  void side_by_side(const std::function<void(KafkaClient&)>& aside,
                    const std::function<void()>& meanwhile);

  /// While one lives, no answer is awaited for longer than `wait`, and a broker that has once been
  /// silent is not asked again. For a series of reads that is not worth a long wait.
  class ShortWaits {
   public:
    ShortWaits(KafkaClient& client, Duration wait)
        : client_(client),
          usual_(std::exchange(client.options_.timeout, std::min(wait, client.options_.timeout))) {
      client_.given_up_.emplace();
    }
    ShortWaits(const ShortWaits&) = delete;
    ShortWaits& operator=(const ShortWaits&) = delete;
    ~ShortWaits() {
      client_.options_.timeout = usual_;
      client_.given_up_.reset();
    }

   private:
    KafkaClient& client_;
    Duration usual_;
  };

  /// Opens a separate connection, owned by the caller, to a broker of this cluster.
  Result<KafkaConnection> open(const Endpoint& endpoint) const;

 private:
  using Link = std::optional<KafkaConnection>;

  explicit KafkaClient(KafkaClientOptions options) : options_(std::move(options)) {}
  Deadline deadline_in(Duration wait) const { return Deadline::of(wait, options_.stop); }
  void learn(const wire::MetadataResponse& cluster);
  Status choose_broker();
  void use_broker(GreetedBroker greeted);
  void announce(const KafkaCall& call) const;
  Status wait_until_unmuted(const KafkaConnection& connection) const;
  Status check_link(Link& link, Duration wait) const;
  Status send(Link& link, const KafkaCall& call, Duration wait) const;
  Status run_on(BrokerId broker, Link& link, const KafkaCall& call) const;
  std::map<BrokerId, Status> run_on_each(const std::map<BrokerId, KafkaCall>& calls);
  Status run_on_any(const KafkaCall& call);
  Status run_on_controller(const KafkaCall& call,
                           const std::function<bool(wire::KafkaError)>& refused);

  KafkaClientOptions options_;
  std::map<BrokerId, wire::Node> brokers_;
  std::optional<BrokerId> controller_;
  std::map<BrokerId, Link> links_;
  std::optional<std::map<BrokerId, Error>> given_up_;  ///< Set only under ShortWaits.
  Link any_;  ///< For ask_any(). Separate, as a bootstrap address need not be an advertised one.
};

}  // namespace regent
