#include "admin/backend/regent/admin_client.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "admin/backend/regent/discovery.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

using ClientClock = std::chrono::steady_clock;

/// Twice the time that a snapshot may take. After this, check whether the broker has frozen.
constexpr Duration first_read_wait = 3s;
/// A change goes only to a broker that answered this recently, because a change sent to a frozen
/// broker cannot safely be retried.
constexpr Duration trusted_for = 250ms;
/// Addresses are learnt again this often, so that a long wait knows of brokers added meanwhile.
constexpr Duration peers_good_for = 30s;
/// Long enough for a frozen controller to be replaced.
constexpr Duration controller_wait = 4s;
constexpr Duration retry_pause = 50ms;
/// How long to try the other brokers when the one that the user named has no controller.
constexpr Duration second_opinion_wait = 400ms;

/// Looked up once, since getpwuid() has one buffer and `regent serve` connects from many threads.
const std::string& operating_system_user() {
  static const std::string user = [] {
    const passwd* account = ::getpwuid(::getuid());
    return account != nullptr ? account->pw_name : std::to_string(::getuid());
  }();
  return user;
}

}  // namespace

AdminClient::AdminClient(ConnectOptions options)
    : options_(std::move(options)),
      user_(operating_system_user()),
      cluster_id_(options_.expected_cluster_id) {}

Status AdminClient::connect() {
  for (const std::string& url : options_.admin_urls) REGENT_TRY(parse_admin_url(url));
  REGENT_TRY(choose_broker(options_.connect_timeout));
  // Until it has reached its cluster, a server cannot tell by whose rules to judge it.
  if (!apache_kafka() && greeting().is_serve() && greeting().cluster_id.empty()) {
    return fail(ErrorCode::unreachable, "{}: {}", printable(broker_.admin_url),
                printable(greeting().problem.value_or("it has not reached its cluster yet")));
  }
  const bool may_be_cut_off = !broker_.reply.ready && peers_.size() > 1;
  if (may_be_cut_off && options_.admin_urls.empty() && options_.bootstrap_servers.size() == 1) {
    (void)choose_broker(second_opinion_wait);
  }
  return {};
}

std::vector<BrokerAddress> AdminClient::known_addresses() const {
  std::vector<BrokerAddress> addresses;
  const auto add = [&](BrokerAddress address) {
    if (std::find(addresses.begin(), addresses.end(), address) != addresses.end()) return;
    addresses.push_back(std::move(address));
  };
  if (!broker_.admin_url.empty()) add(broker_.admin_url);
  for (const bool up : {true, false}) {
    for (const AdminAddress& peer : peers_) {
      if (peer.up == up && !peer.admin_url.empty()) add(peer.admin_url);
    }
  }
  for (const std::string& url : options_.admin_urls) add(url);
  for (const Endpoint& server : options_.bootstrap_servers) add(server);
  return addresses;
}

Status AdminClient::choose_broker(Duration timeout) {
  if (options_.stop != nullptr && options_.stop->wait(0ms)) {
    return fail(ErrorCode::unreachable, "this server is stopping");
  }
  REGENT_ASSIGN(found, find_broker(known_addresses(), options_.credentials, cluster_id_, timeout,
                                   options_.stop));
  broker_ = std::move(found);
  if (!broker_.reply.cluster_id.empty()) {
    cluster_id_ = broker_.reply.cluster_id;
    peers_ = broker_.reply.brokers;
  }
  last_answer_ = chosen_at_ = ClientClock::now();
  return {};
}

Result<std::string> AdminClient::exchange(const std::string& url, HttpRequest request,
                                          Duration timeout, bool changes) {
  has_replied_ = false;
  request.headers.emplace(user_header, user_);
  if (!cluster_id_.empty()) request.headers.emplace(cluster_id_header, cluster_id_);
  const auto silence = [&](const Error& error) {
    return fail(ErrorCode::unreachable, "{}: {}", printable(url), error.message);
  };
  const Deadline deadline = Deadline::of(timeout, options_.stop);
  const Result<HttpUrl> address = parse_admin_url(url);
  if (!address) return silence(address.error());
  const Result<Socket> socket = options_.credentials.dial_admin_api(*address, deadline);
  if (!socket) return silence(socket.error());
  options_.credentials.sign(request);
  Result<HttpResponse> response = send_http(*socket, address->endpoint, request, deadline);
  if (!response && changes) {
    return fail(ErrorCode::outcome_unknown,
                "the request went to {} but no reply came ({}), so the change may or may not have "
                "been made; check before repeating it",
                printable(url), response.error().message);
  }
  if (!response) return silence(response.error());
  if (url == broker_.admin_url) last_answer_ = ClientClock::now();
  for (const std::string& warning : warnings_in(*response)) {
    if (options_.repeats_warnings || warned_.insert(warning).second)
      options_.warn(printable(warning));
  }
  has_replied_ = true;
  if (auto error = error_in(*response)) return *std::move(error);
  return std::move(response->body);
}

Result<std::string> AdminClient::read(const HttpRequest& request) {
  const Instant deadline = ClientClock::now() + options_.timeout;
  while (true) {
    if (!last_answer_ || ClientClock::now() - chosen_at_ > peers_good_for) {
      REGENT_TRY(choose_broker(options_.connect_timeout));
    }
    const Instant sent = ClientClock::now();
    // `regent serve` may itself have to wait for a frozen broker.
    const Duration wait = reads_are_slow_ || greeting().is_serve()
                              ? options_.timeout
                              : std::min(first_read_wait, options_.timeout);
    Result<std::string> body = exchange(broker_.admin_url, request, wait, false);
    // wrong_cluster counts as gone: another cluster may have taken a stopped broker's address.
    const bool gone = !body && (body.error().code == ErrorCode::unreachable ||
                                body.error().code == ErrorCode::wrong_cluster);
    if (!gone) return body;
    reselect_broker();
    if (ClientClock::now() >= deadline) return body;

    const bool timed_out = ClientClock::now() - sent >= wait;
    const std::string tried = broker_.admin_url;
    const bool is_final = serve_has_replied();
    REGENT_TRY(choose_broker(options_.connect_timeout));
    if (broker_.admin_url != tried) continue;
    if (is_final) {
      return fail(body.error().code, "regent serve at {}: {}", printable(tried),
                  body.error().message);
    }
    // The same broker answered again, so it was only slow: a large cluster or a loaded machine.
    if (timed_out) reads_are_slow_ = true;
    std::this_thread::sleep_for(retry_pause);
  }
}

Result<std::string> AdminClient::change(const HttpRequest& request, bool dry_run,
                                        Duration extra_wait) {
  if (options_.read_only && !dry_run) return change_on_read_only(request.path);
  const Instant give_up = ClientClock::now() + std::min(controller_wait, options_.timeout);
  while (true) {
    if (!last_answer_ || ClientClock::now() - *last_answer_ > trusted_for) {
      REGENT_TRY(choose_broker(options_.connect_timeout));
    }
    if (!dry_run) options_.before_change(cluster_id_);
    Result<std::string> body =
        exchange(broker_.admin_url, request, options_.timeout + extra_wait, !dry_run);
    // On Kafka a change has several steps, so `unreachable` does not show that none was taken.
    if (body || serve_has_replied()) return body;
    const ErrorCode code = body.error().code;
    const bool never_began = code == ErrorCode::unreachable || code == ErrorCode::no_controller;
    if (!never_began && code != ErrorCode::outcome_unknown) return body;
    reselect_broker();
    if (!(never_began || dry_run) || ClientClock::now() >= give_up) return body;
    std::this_thread::sleep_for(retry_pause);
  }
}

Result<std::string> AdminClient::read_from(BrokerId broker, const HttpRequest& request) {
  if (greeting().is_serve()) {
    HttpRequest named = request;
    named.query.emplace("broker", std::to_string(raw(broker)));
    return read(named);
  }
  std::string url = broker == broker_.reply.answered_by ? broker_.admin_url : "";
  BrokerList known;
  for (const AdminAddress& peer : peers_) {
    known.push_back(peer.id);
    if (peer.id == broker && url.empty()) url = peer.admin_url;
  }
  if (url.empty() && !contains(known, broker)) {
    return fail(ErrorCode::unknown_broker, "there is no broker {}; the cluster has {}", broker,
                to_string(united(known, {*broker_.reply.answered_by})));
  }
  Result<std::string> body = exchange(url, request, first_read_wait, false);
  if (body || body.error().code != ErrorCode::unreachable) return body;
  return fail(ErrorCode::broker_down, "broker {} does not answer ({})", broker,
              body.error().message);
}

}  // namespace regent
