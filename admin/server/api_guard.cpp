#include "admin/server/api_guard.h"

#include <algorithm>
#include <thread>

#include "admin/http/api.h"
#include "cluster/base/logging.h"
#include "cluster/base/text.h"
#include "cluster/security/scram_credentials.h"

namespace regent {
namespace {

/// Longer than any account name, and short enough to keep with every event in the history.
constexpr std::size_t max_user_name_bytes = 64;
/// Slows guessing, as on the Kafka port.
constexpr Duration wrong_password_delay = 100ms;

/// DNS rebinding can point a web page's host name at this host, but cannot fake an IP address.
bool is_numeric_address(std::string_view host) {
  return host.starts_with('[') || host.find_first_not_of("0123456789.") == std::string_view::npos;
}

/// Health probes need no login, since they reveal nothing about the cluster.
bool is_open_to_all(const HttpRequest& request) {
  return (request.path == "/healthz" || request.path == "/readyz") &&
         request.header("content-length").empty() && request.header(cluster_id_header).empty();
}

}  // namespace

ApiGuard::ApiGuard(const ApiOptions& options, const Accounts& accounts, bool uses_tls)
    : accounts_(accounts),
      scheme_(uses_tls ? "https://" : "http://"),
      host_names_{"localhost", lower_case(options.listener.host)},
      needs_certificate_(options.client_certificates == ClientCertificates::required) {
  for (const std::string& name : options.host_names) host_names_.insert(lower_case(name));
}

Status ApiGuard::check_not_from_a_page(const HttpRequest& request) const {
  const std::string host = lower_case(request.header("host"));
  const std::string name = host.substr(0, host.find(':'));
  if (!is_numeric_address(name) && !host_names_.contains(name)) {
    return fail(ErrorCode::not_authorized,
                "this server does not know itself as {}; if it should, add that to "
                "regent.admin.hosts",
                printable(name));
  }
  if (request.headers.contains("origin") &&
      lower_case(request.header("origin")) != scheme_ + host) {
    return fail(ErrorCode::not_authorized, "requests from other sites' pages are refused");
  }
  return {};
}

Result<bool> ApiGuard::has_password(const std::string& user, ByteView password,
                                    ServedCluster& cluster) const {
  if (accounts_.knows(user)) return accounts_.has_password(user, password);
  const auto is_plain = [](Mechanism mechanism) { return mechanism == Mechanism::plain; };
  if (std::ranges::all_of(accounts_.mechanisms(), is_plain)) return false;
  REGENT_ASSIGN(stored, cluster.credentials_of(user));
  return std::ranges::any_of(stored, [&](const CredentialRecord& record) {
    return accounts_.accepts(record) && is_password_of(record.credential, password);
  });
}

Result<std::string> ApiGuard::authenticate(const HttpRequest& request,
                                           const std::optional<std::string>& certified,
                                           ServedCluster& cluster) const {
  const bool uses_passwords = !accounts_.mechanisms().empty();
  if (!certified && (needs_certificate_ || !uses_passwords)) {
    return fail(ErrorCode::not_authorized,
                "a client certificate is needed; name one in --command-config");
  }
  if (!uses_passwords) return *certified;
  constexpr std::string_view scheme = "basic ";
  const std::string header = request.header("authorization");
  if (!lower_case(header).starts_with(scheme)) {
    return fail(ErrorCode::not_authorized,
                "a username and password are needed; give them in --command-config");
  }
  const Bytes pair = from_base64(trim(ByteView(header).substr(scheme.size()))).value_or("");
  const std::size_t colon = pair.find(':');
  const std::string user = pair.substr(0, colon);
  // Counted from before the hashing, whose time would tell that the user exists.
  const Instant refuse_at = std::chrono::steady_clock::now() + wrong_password_delay;
  if (colon != Bytes::npos) {
    REGENT_ASSIGN(is_right, has_password(user, pair.substr(colon + 1), cluster));
    if (is_right) return user;
  }
  std::this_thread::sleep_until(refuse_at);
  return fail(ErrorCode::not_authorized, "wrong username or password");
}

std::optional<HttpResponse> ApiGuard::screen(const HttpRequest& request, const Endpoint& peer,
                                             const std::optional<std::string>& certified,
                                             ServedCluster& cluster, ApiCaller& caller) const {
  const auto refusal = [&](const Error& why, int status) {
    log_sparingly(fmt::format("refusing an admin request from {}: {}", peer.host, why.message));
    return error_response(why, status);
  };
  if (const Status own = check_not_from_a_page(request); !own) return refusal(own.error(), 403);
  if (!accounts_.has_users()) {
    const std::string said = printable(request.header(user_header).substr(0, max_user_name_bytes));
    caller = {{fmt::format("{}@{}", said.empty() ? "anonymous" : said, peer.host), true},
              true,
              std::nullopt,
              peer.host};
    return std::nullopt;
  }
  if (is_open_to_all(request)) return std::nullopt;

  const Result<std::string> user = authenticate(request, certified, cluster);
  if (!user && user.error().code != ErrorCode::not_authorized) return error_response(user.error());
  if (!user) {
    HttpResponse response = refusal(user.error(), 401);
    response.headers["WWW-Authenticate"] = R"(Basic realm="Regent", charset="UTF-8")";
    return response;
  }
  const Role role = accounts_.role_of(*user);
  const Result<bool> has_acls = role == Role::application ? cluster.enforces_acls() : false;
  if (!has_acls) return error_response(has_acls.error());
  if (role == Role::application && !*has_acls) {
    return refusal(
        fail(ErrorCode::not_authorized,
             "User:{} is in neither super.users nor regent.readonly.users", printable(*user)),
        403);
  }
  caller = {{fmt::format("{}@{}", printable(*user), peer.host), is_super_user(role)},
            role != Role::reader,
            *user,
            peer.host,
            role != Role::application};
  return std::nullopt;
}

}  // namespace regent
