#include "admin/server/query.h"
#include "admin/server/route.h"
#include "admin/snapshot/capabilities.h"

namespace regent {
namespace {

Status require_capability(const Backend& backend, Capability capability) {
  return backend.can(capability) ? Status() : lacking(capability);
}

Result<HttpResponse> get_cluster(const ApiCall& call) {
  REGENT_TRY(Query(call.request).finish());
  REGENT_ASSIGN(identity, call.cluster.identify());
  identity.regent_version = REGENT_VERSION;
  identity.serves_records = true;
  return json_response(identity);
}

Result<HttpResponse> get_configs(const ApiCall& call) {
  Query query(call.request);
  const auto scope = enum_named<ConfigScope>(query.text("scope").value_or(""));
  const std::string name = query.text("name").value_or("");
  REGENT_TRY(query.finish());
  if (!scope) {
    return fail(ErrorCode::invalid_input, "the parameter scope must be one of {}",
                enum_names(ConfigScope{}));
  }
  REGENT_ASSIGN(backend, call.reading());
  REGENT_ASSIGN(stale, call.cluster.is_stale());
  REGENT_ASSIGN(entries, backend->describe_configs(*scope, name));
  return json_response(ConfigsReply{stale, std::move(entries)});
}

Result<HttpResponse> get_history(const ApiCall& call) {
  REGENT_ASSIGN(backend, call.reading());
  REGENT_TRY(require_capability(*backend, Capability::history));
  Query query(call.request);
  HistoryFilter filter{.topic = query.text("topic"),
                       .partition = query.number("partition"),
                       .since = query.time("since")};
  if (const auto id = query.number("broker")) filter.broker = BrokerId{*id};
  REGENT_TRY(query.finish());
  REGENT_ASSIGN(stale, call.cluster.is_stale());
  REGENT_ASSIGN(events, backend->history(filter));
  return json_response(HistoryReply{stale, std::move(events)});
}

Result<HttpResponse> get_logs(const ApiCall& call) {
  REGENT_ASSIGN(backend, call.reading());
  REGENT_TRY(require_capability(*backend, Capability::logs));
  Query query(call.request);
  const std::optional<WallTime> since = query.time("since");
  std::optional<BrokerId> broker = backend->identity().answered_by;
  if (const auto id = query.number("broker")) broker = BrokerId{*id};
  REGENT_TRY(query.finish());
  if (!broker) return fail(ErrorCode::invalid_input, "the parameter broker is needed");
  REGENT_ASSIGN(lines, backend->recent_log(*broker, since));
  return json_response(LogReply{*broker, std::move(lines)});
}

Result<HttpResponse> post_admin_request(const ApiCall& call) {
  REGENT_TRY(Query(call.request).finish());
  AdminRequest change = *request_for(call.request.path);
  REGENT_TRY(decode_admin_request(call.request.body, change));
  REGENT_ASSIGN(backend, call.changing(is_dry_run(change)));
  if (const auto needed = capability_for(change)) REGENT_TRY(require_capability(*backend, *needed));
  REGENT_ASSIGN(reply, backend->submit(change));
  return HttpResponse{.body = encode_admin_reply(reply)};
}

}  // namespace

std::vector<Route> cluster_routes() {
  std::vector<Route> routes{{"GET", "/v1/cluster", get_cluster},
                            {"GET", "/v1/configs", get_configs},
                            {"GET", "/v1/history", get_history},
                            {"GET", "/v1/logs", get_logs}};
  for (const std::string_view path : admin_request_paths()) {
    routes.push_back({"POST", path, post_admin_request});
  }
  return routes;
}

}  // namespace regent
