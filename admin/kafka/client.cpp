#include "admin/kafka/client.h"

#include <future>
#include <thread>

#include "cluster/base/readable.h"
#include "cluster/base/text.h"
#include "cluster/model/topic_name.h"
#include "cluster/wire/list_offsets.h"

namespace regent {
namespace {

using KafkaClock = std::chrono::steady_clock;

/// A connection that has been idle for longer is pinged before use: the broker may have closed it,
/// and a change sent to a frozen broker cannot safely be retried.
constexpr Duration link_trusted_for = 250ms;
/// A broker that takes longer than this to answer a ping counts as frozen.
constexpr Duration greeting_wait = 3s;
/// After this, see whether the broker in use has frozen before waiting any longer for a read.
constexpr Duration first_answer_wait = 5s;
/// Long enough for a controller to be elected once the old one is known to be gone.
constexpr Duration new_controller_wait = 6s;
constexpr Duration controller_retry_pause = 100ms;

Error said_by(const std::string& who, const Error& error) {
  return fail(error.code, "{}: {}", who, error.message);
}

/// Runs before a broker's deadline is set. A failure matters only to a connection that has to log
/// in, which then reports it.
void refresh_token_ahead(const KafkaClientOptions& options) {
  (void)options.credentials.refresh_token();
}

/// Old brokers create an internal topic that a Metadata request names, even when told not to.
/// ListOffsets tells whether it exists, and needs the same permission.
Result<bool> might_create_if_named(KafkaClient& client, const std::string& topic) {
  constexpr wire::Version never_creates = 12;
  if (!is_internal_topic(topic) || client.version_of(wire::metadata_api) >= never_creates) {
    return false;
  }
  wire::ListOffsetsRequest request;
  add_by_topic(request.topics, topic, {.index = 0});
  REGENT_ASSIGN(response, client.ask_any(request));
  return response.topics.empty() || response.topics[0].partitions.empty() ||
         response.topics[0].partitions[0].error == wire::KafkaError::unknown_topic_or_partition;
}

}  // namespace

Result<std::unique_ptr<KafkaClient>> KafkaClient::connect(KafkaClientOptions options,
                                                          std::optional<GreetedBroker> first) {
  std::unique_ptr<KafkaClient> client(new KafkaClient(std::move(options)));
  if (first && first->has_joined()) {
    client->use_broker(*std::move(first));
  } else {
    REGENT_TRY(client->choose_broker());
  }
  return client;
}

std::int32_t KafkaClient::timeout_ms() const {
  return static_cast<std::int32_t>(std::min<Duration>(options_.timeout, 1h).count() * 4 / 5);
}

std::optional<wire::Version> KafkaClient::version_of(const wire::Api& api) const {
  if (!any_) return std::nullopt;
  const Result<wire::Version> version = any_->version_for(api);
  return version ? std::optional(*version) : std::nullopt;
}

Result<wire::MetadataResponse> KafkaClient::metadata(
    const std::optional<std::vector<std::string>>& topics) {
  wire::MetadataRequest request{.allow_auto_topic_creation = false};
  std::vector<wire::MetadataResponse::Topic> absent;
  if (topics) {
    request.topics.emplace();
    for (const std::string& name : *topics) {
      REGENT_ASSIGN(creates, might_create_if_named(*this, name));
      if (creates) {
        absent.push_back({.error = wire::KafkaError::unknown_topic_or_partition, .name = name});
      } else {
        request.topics->push_back({.name = name});
      }
    }
  }
  REGENT_ASSIGN(response, ask_any(request));
  learn(response);
  response.topics.insert(response.topics.end(), absent.begin(), absent.end());
  return std::move(response);
}

Result<KafkaConnection> KafkaClient::open(const Endpoint& endpoint) const {
  // Callers take `unreachable` to mean that the broker has stopped listening.
  if (const Status token = options_.credentials.refresh_token(); !token) {
    return Error{ErrorCode::not_authorized, token.error().message};
  }
  const Deadline deadline = deadline_in(std::min(greeting_wait, options_.connect_timeout));
  REGENT_ASSIGN(greeted, greet_kafka_port(endpoint, options_.credentials, cluster_id(), deadline));
  return std::move(greeted.connection);
}

void KafkaClient::side_by_side(const std::function<void(KafkaClient&)>& aside,
                               const std::function<void()>& meanwhile) {
  KafkaClient other(options_);
  other.brokers_ = brokers_;
  other.given_up_ = given_up_;
  other.links_.swap(links_);
  {
    const std::jthread beside([&] { aside(other); });
    meanwhile();
  }
  links_.merge(other.links_);
  if (given_up_ && other.given_up_) given_up_->merge(*other.given_up_);
}

Status KafkaClient::check_not_stopped() const {
  if (options_.stop == nullptr || !options_.stop->wait(0ms)) return {};
  return fail(ErrorCode::unreachable, "this server is stopping");
}

void KafkaClient::learn(const wire::MetadataResponse& cluster) {
  controller_ = cluster.controller;
  brokers_.clear();
  for (const wire::Node& node : cluster.brokers) brokers_[node.id] = node;
}

Status KafkaClient::choose_broker() {
  REGENT_TRY(check_not_stopped());
  refresh_token_ahead(options_);
  std::vector<Endpoint> endpoints;
  endpoints.reserve(brokers_.size() + options_.bootstrap_servers.size());
  for (const auto& [id, node] : brokers_) endpoints.push_back(endpoint_of(node));
  for (const Endpoint& server : options_.bootstrap_servers) {
    if (std::ranges::count(endpoints, server) == 0) endpoints.push_back(server);
  }
  REGENT_ASSIGN(greeted, greet_any_kafka_port(endpoints, options_.credentials, cluster_id(),
                                              options_.connect_timeout, options_.stop));
  use_broker(std::move(greeted));
  return {};
}

void KafkaClient::use_broker(GreetedBroker greeted) {
  options_.cluster_id = *greeted.cluster.cluster_id;
  learn(greeted.cluster);
  any_.emplace(std::move(greeted.connection));
}

void KafkaClient::announce(const KafkaCall& call) const {
  if (call.changes && !options_.read_only) options_.before_change(cluster_id());
}

Status KafkaClient::wait_until_unmuted(const KafkaConnection& connection) const {
  const auto pause = std::chrono::ceil<Duration>(connection.muted_until() - KafkaClock::now());
  if (pause > options_.timeout) {
    return fail(ErrorCode::timed_out, "a quota of the cluster holds this client back for {} more",
                format_duration(pause));
  }
  std::this_thread::sleep_until(connection.muted_until());
  return {};
}

/// Leaves `link` empty unless it is known to work.
Status KafkaClient::check_link(Link& link, Duration wait) const {
  if (!link) return {};
  REGENT_TRY(wait_until_unmuted(*link));
  if (KafkaClock::now() - link->last_answer() <= link_trusted_for) return {};
  if (!link->ping(deadline_in(std::min({greeting_wait, options_.connect_timeout, wait})))) {
    link.reset();
  }
  return {};
}

Status KafkaClient::send(Link& link, const KafkaCall& call, Duration wait) const {
  if (call.changes && options_.read_only) {
    return fail(ErrorCode::internal, "a dry run was about to send {}, which was stopped",
                call.api.name);
  }
  REGENT_TRY(wait_until_unmuted(*link));
  Status sent = link->exchange(call, deadline_in(wait));
  if (sent || sent.error().code != ErrorCode::unreachable) return sent;
  link.reset();
  if (!call.changes) return sent;
  return fail(ErrorCode::outcome_unknown,
              "{} was sent but no reply came ({}), so the change may or may not have been made; "
              "check before repeating it",
              call.api.name, sent.error().message);
}

Status KafkaClient::run_on(BrokerId broker, Link& link, const KafkaCall& call) const {
  REGENT_TRY(check_not_stopped());
  const auto node = brokers_.find(broker);
  if (node == brokers_.end()) {
    return fail(ErrorCode::broker_down, "broker {} is down, or there is no such broker", broker);
  }
  const Endpoint endpoint = endpoint_of(node->second);
  const auto failure = [&](const Error& error) {
    const std::string who = fmt::format("broker {} at {}", broker, printable(to_string(endpoint)));
    if (error.code != ErrorCode::unreachable && error.code != ErrorCode::wrong_cluster) {
      return said_by(who, error);
    }
    return fail(ErrorCode::broker_down, "{} does not answer ({})", who, error.message);
  };
  const Duration wait = call.options.wait.value_or(options_.timeout);
  if (link && link->endpoint() != endpoint) link.reset();
  if (link) REGENT_TRY(wait_until_unmuted(*link));
  // Pinging the old connection and opening a new one share one deadline.
  const Deadline greeting = deadline_in(std::min({greeting_wait, options_.connect_timeout, wait}));
  REGENT_TRY(check_link(link, wait));
  if (!link) {
    Result<GreetedBroker> greeted =
        greet_kafka_port(endpoint, options_.credentials, cluster_id(), greeting);
    if (!greeted) return failure(greeted.error());
    link.emplace(std::move(greeted->connection));
  }
  const Status sent = send(link, call, wait);
  return sent ? sent : failure(sent.error());
}

std::map<BrokerId, Status> KafkaClient::run_on_each(const std::map<BrokerId, KafkaCall>& calls) {
  // An unlisted broker may be new, so refresh the metadata. If that fails, it counts as down.
  const auto unlisted = [&](const auto& entry) { return !brokers_.contains(entry.first); };
  if (std::ranges::any_of(calls, unlisted)) (void)metadata(std::vector<std::string>());

  refresh_token_ahead(options_);
  const auto launch = calls.size() == 1 ? std::launch::deferred : std::launch::async;
  std::map<BrokerId, std::future<Status>> running;
  std::map<BrokerId, Status> outcomes;
  for (const auto& [id, call] : calls) {
    if (given_up_ && given_up_->contains(id)) {
      outcomes[id] = given_up_->at(id);
      continue;
    }
    announce(call);
    running[id] =
        std::async(launch, &KafkaClient::run_on, this, id, std::ref(links_[id]), std::cref(call));
  }
  for (auto& [id, outcome] : running) {
    const Status& status = outcomes[id] = outcome.get();
    if (given_up_ && !status && status.error().code == ErrorCode::broker_down) {
      given_up_->emplace(id, status.error());
    }
  }
  return outcomes;
}

Status KafkaClient::run_on_any(const KafkaCall& call) {
  REGENT_TRY(check_not_stopped());
  announce(call);
  refresh_token_ahead(options_);
  const Duration wait = call.options.wait.value_or(options_.timeout);
  const Instant deadline = KafkaClock::now() + wait;
  constexpr int most_attempts = 3;
  for (int attempt = 1;; ++attempt) {
    REGENT_TRY(check_link(any_, wait));
    if (!any_) REGENT_TRY(choose_broker());
    const std::string address = printable(to_string(any_->endpoint()));
    const bool hasty = attempt == 1 && !call.changes;
    Status sent = send(any_, call, hasty ? std::min(first_answer_wait, wait) : wait);
    if (sent) return sent;
    if (sent.error().code != ErrorCode::unreachable || attempt == most_attempts ||
        KafkaClock::now() >= deadline) {
      return said_by(address, sent.error());
    }
  }
}

Status KafkaClient::run_on_controller(const KafkaCall& call,
                                      const std::function<bool(wire::KafkaError)>& refused) {
  const Instant start = KafkaClock::now();
  const Duration wait = call.options.wait.value_or(options_.timeout);
  while (true) {
    if (!any_) REGENT_TRY(choose_broker());
    // Under KRaft any broker forwards the call, and the advertised controller id is random.
    Status sent = Error{ErrorCode::broker_down, "no broker is the controller"};
    if (any_->serves(wire::ApiKey::describe_quorum)) {
      sent = run_on_any(call);
    } else if (const std::optional<BrokerId> controller = controller_) {
      sent = run_on_each({{*controller, call}}).at(*controller);
    }
    if (!sent && sent.error().code != ErrorCode::broker_down) return sent;

    const auto waited = KafkaClock::now() - start;
    if (sent && !refused(wire::KafkaError::not_controller)) {
      if (!refused(wire::KafkaError::throttling_quota_exceeded) || waited >= wait) return {};
    } else if (waited >= std::min(new_controller_wait, wait)) {
      return fail(ErrorCode::no_controller, "the cluster has no controller that answers: {}",
                  sent ? "the broker named as such says that it is not" : sent.error().message);
    }
    std::this_thread::sleep_for(controller_retry_pause);
    REGENT_TRY(metadata(std::vector<std::string>()));
  }
}

}  // namespace regent
