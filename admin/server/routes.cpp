#include "admin/server/routes.h"

#include <algorithm>

#include "cluster/base/text.h"

namespace regent {
namespace {

HttpResponse wrong_method(const HttpRequest& request, const std::vector<std::string>& allowed) {
  HttpResponse response = error_response(fail(ErrorCode::invalid_usage, "{} takes {}, not {}",
                                              request.path, join(allowed, " or "), request.method),
                                         405);
  response.headers["Allow"] = join(allowed, ", ");
  return response;
}

/// Guards against CSRF: a web page can post a form or plain text to any address, but not JSON.
bool is_json(const HttpRequest& request) {
  const std::string type = lower_case(request.header("content-type"));
  return trim(std::string_view(type).substr(0, type.find(';'))) == "application/json";
}

}  // namespace

Result<std::unique_ptr<Backend>> ApiCall::reading() const {
  return cluster.backend_for(caller, BackendUse::reading, warn);
}

Result<std::unique_ptr<Backend>> ApiCall::changing(bool dry_run) const {
  if (dry_run) return reading();
  changes = true;
  if (caller.may_change) return cluster.backend_for(caller, BackendUse::changing, warn);
  return fail(ErrorCode::not_authorized,
              "{} is in regent.readonly.users, and may only look or make dry runs",
              caller.principal.name);
}

Routes::Routes(ServedCluster& cluster) : cluster_(cluster) {
  const auto add = [this](std::vector<Route> more) {
    std::ranges::move(more, std::back_inserter(routes_));
  };
  add(cluster_routes());
  add(measured_routes());
  add(record_routes());
  add(workflow_routes());
  add(monitoring_routes());
}

HttpResponse Routes::answer(const HttpRequest& request, const ApiCaller& caller) const {
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  std::vector<std::string> allowed;
  for (const Route& route : routes_) {
    if (route.path != request.path) continue;
    if (route.method == method) return run(route, request, caller);
    allowed.emplace_back(route.method);
  }
  if (!allowed.empty()) return wrong_method(request, allowed);
  return error_response(fail(ErrorCode::not_found, "there is no route {}; start at /v1/cluster",
                             printable(request.path)));
}

HttpResponse Routes::run(const Route& route, const HttpRequest& request,
                         const ApiCaller& caller) const {
  if (route.method == "POST" && !is_json(request)) {
    return error_response({ErrorCode::invalid_input, "send Content-Type: application/json"}, 415);
  }
  if (const Status ours = check_cluster(request); !ours) return error_response(ours.error());
  std::vector<std::string> warnings;
  const auto warn = [&warnings](std::string_view message) {
    if (std::ranges::count(warnings, message) == 0) warnings.emplace_back(message);
  };
  const ApiCall call{request, caller, cluster_, warn};
  Result<HttpResponse> answered = route.answer(call);
  if (call.changes && answered)
    log_info("Carried out {} for {}", request.path, caller.principal.name);
  if (call.changes && !answered) {
    log_sparingly(fmt::format("{} for {} failed: {}", request.path, caller.principal.name,
                              name_of(answered.error().code)));
  }
  HttpResponse response = answered ? *std::move(answered) : error_response(answered.error());
  attach_warnings(response, warnings);
  return response;
}

Status Routes::check_cluster(const HttpRequest& request) const {
  const std::string expected = request.header(cluster_id_header);
  if (expected.empty()) return {};
  REGENT_ASSIGN(identity, cluster_.identify());
  if (identity.cluster_id == expected) return {};
  if (!identity.cluster_id.empty()) {
    return fail(ErrorCode::wrong_cluster, "this is cluster {}, not {}", identity.cluster_id,
                printable(expected));
  }
  // The server has no cluster id yet. A broker's reads show that it knows nothing, but a change,
  // or a read that `regent serve` connects for, could reach the wrong cluster.
  if (identity.is_serve()) return Error{ErrorCode::unreachable, identity.problem.value_or("")};
  if (request.method != "POST") return {};
  return not_joined(*identity.answered_by);
}

}  // namespace regent
