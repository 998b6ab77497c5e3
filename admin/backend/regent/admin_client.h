#pragma once

#include "admin/backend/connect.h"
#include "admin/backend/regent/broker_search.h"

namespace regent {

/// Sends requests to some broker of one cluster, or to its `regent serve`, and moves on to another
/// when that one fails. Each call gives the body of a successful response.
class AdminClient {
 public:
  explicit AdminClient(ConnectOptions options);

  Status connect();
  /// What the broker in use said of itself and its cluster.
  const ClusterReply& greeting() const { return broker_.reply; }
  /// Set if the port that answered is Apache Kafka's, in which case this client cannot be used.
  std::optional<GreetedBroker>& apache_kafka() { return broker_.apache_kafka; }

  /// Sends a request that is safe to repeat, retrying on other brokers.
  Result<std::string> read(const HttpRequest& request);
  /// Sends a change. It is retried only if it is a dry run or is known not to have taken effect.
  /// `extra_wait` is added to the timeout, for a request that makes the server ask brokers in turn.
  Result<std::string> change(const HttpRequest& request, bool dry_run, Duration extra_wait = {});
  /// A read that is costly, and so is not sent again only because the answer is slow.
  Result<std::string> read_slowly(const HttpRequest& request, Duration extra_wait) {
    return change(request, /*dry_run=*/true, extra_wait);
  }
  /// Reads from that broker only, with no failover.
  Result<std::string> read_from(BrokerId broker, const HttpRequest& request);

  /// Makes the next call choose a broker again, as when this one seems cut off from the rest.
  void reselect_broker() { last_answer_.reset(); }

 private:
  Status choose_broker(Duration timeout);
  /// Whether `regent serve` answered the latest request. It has then made its own retries.
  bool serve_has_replied() const { return has_replied_ && greeting().is_serve(); }
  std::vector<BrokerAddress> known_addresses() const;
  Result<std::string> exchange(const std::string& url, HttpRequest request, Duration timeout,
                               bool changes);

  ConnectOptions options_;
  std::string user_;
  std::string cluster_id_;
  FoundBroker broker_;
  std::vector<AdminAddress> peers_;
  bool reads_are_slow_ = false;
  bool has_replied_ = false;
  std::set<std::string> warned_;
  Instant chosen_at_;
  std::optional<Instant> last_answer_;  ///< From the broker in use.
};

}  // namespace regent
