#include "admin/http_backend/broker_search.h"

#include <condition_variable>
#include <mutex>
#include <thread>

#include "admin/http_backend/discovery.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// A healthy broker answers well within this, so that usually only one is asked.
constexpr Duration head_start = 100ms;
/// However many there are, all have been asked by then.
constexpr Duration all_asked_within = 500ms;
constexpr Duration wait_for_better = 300ms;

Result<FoundBroker> greet(const std::string& url, const Credentials& credentials,
                          const Patience& patience) {
  REGENT_ASSIGN(address, parse_admin_url(url));
  REGENT_ASSIGN(socket, credentials.dial_admin_api(address, patience));
  HttpRequest request{.path = "/v1/cluster"};
  credentials.sign(request);
  REGENT_ASSIGN(response, send_http(socket, address.endpoint, request, patience));
  if (auto error = error_in(response)) return *std::move(error);
  const Result<Json> body = parse_json(response.body);
  FoundBroker found{url};
  if (body && body->contains("answered_by") && read_json(*body, found.reply)) return found;
  return Error{ErrorCode::unreachable, "what answers there is not Regent's admin API"};
}

/// An admin URL is on loopback unless configured otherwise, so from another machine, or through a
/// tunnel, it leads nowhere or to a different cluster.
Result<FoundBroker> greet_through(const Endpoint& kafka_port, const Credentials& credentials,
                                  const Patience& patience) {
  // Twice, since the two can also differ if the broker joins its cluster between their answers.
  for (bool last_try = false;; last_try = true) {
    REGENT_ASSIGN(discovered, discover_admin_url(kafka_port, credentials, patience));
    if (discovered.admin_url.empty()) {
      return FoundBroker{
          .reply = {.cluster_id = discovered.cluster_id, .ready = !discovered.cluster_id.empty()},
          .apache_kafka = kafka_port};
    }
    Result<FoundBroker> found = greet(discovered.admin_url, credentials, patience);
    if (!found && found.error().code == ErrorCode::not_authorized) {
      return fail(ErrorCode::not_authorized, "its admin API at {}: {}",
                  printable(discovered.admin_url), found.error().message);
    }
    const std::string& id = discovered.cluster_id;
    if (found && (id.empty() ? !found->reply.ready : id == found->reply.cluster_id)) return found;
    if (found && !last_try) continue;
    return fail(ErrorCode::unreachable,
                "its admin API at {}: {}; check its regent.admin.listener and regent.admin.url, or "
                "give --admin-url",
                printable(discovered.admin_url),
                found ? "another cluster answers there" : found.error().message);
  }
}

Result<FoundBroker> reach(const BrokerAddress& address, const Credentials& credentials,
                          const Patience& patience) {
  const auto* url = std::get_if<std::string>(&address);
  return url != nullptr ? greet(*url, credentials, patience)
                        : greet_through(std::get<Endpoint>(address), credentials, patience);
}

std::string address_text(const BrokerAddress& address) {
  const auto* url = std::get_if<std::string>(&address);
  return printable(url != nullptr ? *url : to_string(std::get<Endpoint>(address)));
}

class BrokerSearch {
 public:
  BrokerSearch(const std::vector<BrokerAddress>& addresses, const std::string& cluster_id)
      : addresses_(addresses), cluster_id_(cluster_id), failures_(addresses.size()) {}

  Result<FoundBroker> run(const Credentials& credentials, Duration timeout) {
    const Patience patience = Patience::of(timeout, &give_up_);
    const Duration stagger = std::min(head_start, all_asked_within / std::ssize(addresses_));
    std::vector<std::jthread> askers;
    std::unique_lock lock(mutex_);
    const auto settled = [&] { return (best_ && best_->reply.ready) || ended_ == askers.size(); };
    for (std::size_t at = 0; at < addresses_.size() && !(best_ && best_->reply.ready); ++at) {
      askers.emplace_back([&, at] { record(at, reach(addresses_[at], credentials, patience)); });
      changed_.wait_for(lock, stagger, settled);
    }
    // Every asker ends by the deadline.
    changed_.wait(lock, [&] { return best_ || settled(); });
    changed_.wait_for(lock, wait_for_better, settled);
    Result<FoundBroker> outcome = best_ ? Result<FoundBroker>(*best_) : failure();
    lock.unlock();
    give_up_.raise();
    return outcome;
  }

 private:
  void record(std::size_t at, Result<FoundBroker> found) {
    const std::lock_guard lock(mutex_);
    const auto worth = [](const ClusterReply& reply) {
      return std::pair(reply.ready, !reply.cluster_id.empty());
    };
    if (!found) {
      failures_[at] = found.error();
    } else if (const std::string& id = found->reply.cluster_id;
               !id.empty() && !cluster_id_.empty() && id != cluster_id_) {
      failures_[at] = fail(ErrorCode::wrong_cluster,
                           "it is cluster {}, not the expected {}; nothing was changed",
                           printable(id), printable(cluster_id_));
    } else if (!best_ || worth(found->reply) > worth(best_->reply)) {
      best_ = *std::move(found);
    }
    ++ended_;
    changed_.notify_all();
  }

  /// A refusal, or an answer from the wrong cluster, says more than any silence.
  Error failure() const {
    std::vector<std::string> tried;
    for (std::size_t at = 0; at < addresses_.size(); ++at) {
      const Error& error = failures_[at];
      const std::string address = address_text(addresses_[at]);
      if (error.code == ErrorCode::wrong_cluster || error.code == ErrorCode::unsupported ||
          error.code == ErrorCode::not_authorized || error.code == ErrorCode::invalid_config) {
        return fail(error.code, "{}: {}", address, error.message);
      }
      tried.push_back(fmt::format("{} ({})", address, error.message));
    }
    return fail(ErrorCode::unreachable, "no broker could be reached; tried {}", join_some(tried));
  }

  const std::vector<BrokerAddress>& addresses_;
  const std::string& cluster_id_;
  Interrupt give_up_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Error> failures_;
  std::optional<FoundBroker> best_;
  std::size_t ended_ = 0;
};

}  // namespace

Result<FoundBroker> find_broker(const std::vector<BrokerAddress>& addresses,
                                const Credentials& credentials, const std::string& cluster_id,
                                Duration timeout) {
  REGENT_CHECK(!addresses.empty());
  return BrokerSearch(addresses, cluster_id).run(credentials, timeout);
}

}  // namespace regent
