#pragma once

#include "admin/backend/connect_options.h"
#include "admin/backend/regent/broker_search.h"

namespace regent {

/// Sends requests to some broker of one cluster, and moves on to another when that one fails.
/// Each call gives the body of a successful response.
class AdminClient {
 public:
  explicit AdminClient(ConnectOptions options);

  Status connect();
  /// What the broker in use said of itself and its cluster.
  const ClusterReply& greeting() const { return broker_.reply; }
  /// The port that answered on connecting, if it was Apache Kafka's. Then this client is of no use.
  const std::optional<Endpoint>& apache_kafka() const { return broker_.apache_kafka; }

  /// For a request that is safe to repeat.
  Result<std::string> read(const HttpRequest& request);
  /// Repeats it only after a failure that shows it was not acted on, or if it is a dry run.
  Result<std::string> change(const HttpRequest& request, bool dry_run);
  /// From that broker and no other.
  Result<std::string> read_from(BrokerId broker, const HttpRequest& request);

  /// Has the next call look for a broker afresh, as when this one seems cut off from the rest.
  void doubt_broker() { last_answer_.reset(); }

 private:
  Status choose_broker(Duration timeout);
  std::vector<BrokerAddress> known_addresses() const;
  Result<std::string> exchange(const std::string& url, HttpRequest request, Duration timeout,
                               bool changes);

  ConnectOptions options_;
  std::string user_;
  std::string cluster_id_;
  FoundBroker broker_;
  std::vector<AdminAddress> peers_;
  bool reads_are_slow_ = false;
  Instant chosen_at_;
  std::optional<Instant> last_answer_;  ///< From the broker in use.
};

}  // namespace regent
