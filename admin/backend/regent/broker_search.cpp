#include "admin/backend/regent/broker_search.h"

#include "admin/backend/regent/discovery.h"
#include "admin/http/race.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

Result<FoundBroker> greet(const std::string& url, const Credentials& credentials,
                          const Deadline& deadline) {
  REGENT_ASSIGN(address, parse_admin_url(url));
  REGENT_ASSIGN(socket, credentials.dial_admin_api(address, deadline));
  HttpRequest request{.path = "/v1/cluster"};
  credentials.sign(request);
  REGENT_ASSIGN(response, send_http(socket, address.endpoint, request, deadline));
  if (auto error = error_in(response)) return *std::move(error);
  const Result<Json> body = parse_json(response.body);
  FoundBroker found{url};
  if (body && body->contains("answered_by") && read_json(*body, found.reply)) return found;
  return Error{ErrorCode::unreachable, "what answers there is not Regent's admin API"};
}

/// Finds the admin API through a Kafka port, and checks its cluster id: an admin URL is on loopback
/// by default, so from another host it may lead nowhere or to a different cluster.
Result<FoundBroker> greet_through(const Endpoint& kafka_port, const Credentials& credentials,
                                  const Deadline& deadline) {
  // Try twice: the cluster ids also differ if the broker joins a cluster between the two answers.
  for (bool last_try = false;; last_try = true) {
    REGENT_ASSIGN(discovered, discover_admin_url(kafka_port, credentials, deadline));
    const std::string id = discovered.broker.cluster.cluster_id.value_or("");
    if (discovered.admin_url.empty()) {
      return FoundBroker{.reply = {.cluster_id = id, .ready = !id.empty()},
                         .apache_kafka = std::move(discovered.broker)};
    }
    Result<FoundBroker> found = greet(discovered.admin_url, credentials, deadline);
    if (!found && found.error().code == ErrorCode::not_authorized) {
      return fail(ErrorCode::not_authorized, "its admin API at {}: {}",
                  printable(discovered.admin_url), found.error().message);
    }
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
                          const Deadline& deadline) {
  const auto* url = std::get_if<std::string>(&address);
  return url != nullptr ? greet(*url, credentials, deadline)
                        : greet_through(std::get<Endpoint>(address), credentials, deadline);
}

std::string address_text(const BrokerAddress& address) {
  const auto* url = std::get_if<std::string>(&address);
  return printable(url != nullptr ? *url : to_string(std::get<Endpoint>(address)));
}

Result<AnswerRank> rank_of(const ClusterReply& reply, const std::string& expected_id) {
  const std::string& id = reply.cluster_id;
  if (!id.empty() && !expected_id.empty() && id != expected_id) {
    return fail(ErrorCode::wrong_cluster,
                "it is cluster {}, not the expected {}; nothing was changed", printable(id),
                printable(expected_id));
  }
  if (reply.ready) return AnswerRank::full;
  return id.empty() ? AnswerRank::least : AnswerRank::partial;
}

}  // namespace

Result<FoundBroker> find_broker(const std::vector<BrokerAddress>& addresses,
                                const Credentials& credentials, const std::string& cluster_id,
                                Duration timeout, const Interrupt* stop) {
  std::vector<std::string> names;
  names.reserve(addresses.size());
  for (const BrokerAddress& address : addresses) names.push_back(address_text(address));
  std::vector<FoundBroker> answers(addresses.size());
  const auto trial = [&](std::size_t at, const Deadline& deadline) -> Result<AnswerRank> {
    REGENT_ASSIGN(found, reach(addresses[at], credentials, deadline));
    answers[at] = std::move(found);
    return rank_of(answers[at].reply, cluster_id);
  };
  REGENT_ASSIGN(winner, race_addresses(names, timeout, trial, stop));
  return std::move(answers[winner]);
}

}  // namespace regent
