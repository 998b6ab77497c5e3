#include "admin/kafka/bootstrap.h"

#include <condition_variable>
#include <mutex>
#include <thread>

#include "cluster/base/text.h"

namespace regent {
namespace {

/// A healthy broker answers well within this, so that usually only one is asked.
constexpr Duration greeting_head_start = 100ms;
/// However many there are, all have been asked by then.
constexpr Duration all_greeted_within = 500ms;

/// An answer from the wrong kind of cluster says more than any silence.
Error nobody_answered(const std::vector<Endpoint>& endpoints, const std::vector<Error>& failures) {
  std::vector<std::string> tried;
  for (std::size_t at = 0; at < endpoints.size(); ++at) {
    const Error& error = failures[at];
    const std::string address = printable(to_string(endpoints[at]));
    if (error.code != ErrorCode::unreachable) {
      return fail(error.code, "{}: {}", address, error.message);
    }
    tried.push_back(fmt::format("{} ({})", address, error.message));
  }
  return fail(ErrorCode::unreachable, "no broker could be reached; tried {}", join_some(tried));
}

}  // namespace

Result<GreetedBroker> greet_kafka_port(const Endpoint& endpoint, const Credentials& credentials,
                                       const std::string& cluster_id, const Patience& patience) {
  REGENT_ASSIGN(connection, KafkaConnection::open(endpoint, credentials, patience));
  wire::MetadataRequest no_topics{.allow_auto_topic_creation = false};
  no_topics.topics.emplace();
  REGENT_ASSIGN(cluster, connection.ask(no_topics, patience));
  const std::string id = cluster.cluster_id.value_or("");
  if (id.empty() || cluster.brokers.empty()) {
    return Error{ErrorCode::unreachable, "it has not joined its cluster yet"};
  }
  if (!cluster_id.empty() && id != cluster_id) {
    return fail(ErrorCode::wrong_cluster,
                "it is cluster {}, not the expected {}; nothing was changed", printable(id),
                printable(cluster_id));
  }
  return GreetedBroker{std::move(connection), std::move(cluster)};
}

Result<GreetedBroker> greet_any_kafka_port(const std::vector<Endpoint>& endpoints,
                                           const Credentials& credentials,
                                           const std::string& cluster_id, Duration timeout) {
  REGENT_CHECK(!endpoints.empty());
  const Interrupt give_up;
  const Patience patience = Patience::of(timeout, &give_up);
  std::mutex mutex;
  std::condition_variable changed;
  std::optional<GreetedBroker> first;
  std::vector<Error> failures(endpoints.size());
  std::size_t ended = 0;
  const auto greet = [&](std::size_t at) {
    Result<GreetedBroker> greeted =
        greet_kafka_port(endpoints[at], credentials, cluster_id, patience);
    const std::lock_guard lock(mutex);
    if (!greeted) failures[at] = greeted.error();
    if (greeted && !first) first.emplace(*std::move(greeted));
    ++ended;
    changed.notify_all();
  };
  {
    const Duration stagger =
        std::min(greeting_head_start, all_greeted_within / std::ssize(endpoints));
    std::vector<std::jthread> greeters;
    std::unique_lock lock(mutex);
    const auto settled = [&] { return first || ended == greeters.size(); };
    for (std::size_t at = 0; at < endpoints.size() && !first; ++at) {
      greeters.emplace_back(greet, at);
      changed.wait_for(lock, stagger, settled);
    }
    changed.wait(lock, settled);
    give_up.raise();
  }
  if (first) return *std::move(first);
  return nobody_answered(endpoints, failures);
}

}  // namespace regent
