#include "admin/server/routes.h"

#include "admin/server/page_files.h"
#include "admin/server/query.h"
#include "admin/snapshot/capabilities.h"
#include "admin/snapshot/views.h"
#include "admin/snapshot_json/snapshot_json.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// Each check waits up to a second, and by default a frozen controller is replaced after 1.5 s.
constexpr int most_controller_checks = 3;

HttpResponse wrong_method(const HttpRequest& request, const char* allowed) {
  HttpResponse response = error_response(
      fail(ErrorCode::invalid_usage, "{} takes {}, not {}", request.path, allowed, request.method),
      405);
  response.headers["Allow"] = allowed;
  return response;
}

/// Guards against CSRF: a web page can post a form or plain text to any address, but not JSON.
bool is_json(const HttpRequest& request) {
  const std::string type = lower_case(request.header("content-type"));
  return trim(std::string_view(type).substr(0, type.find(';'))) == "application/json";
}

Error not_joined(BrokerId broker) {
  return fail(ErrorCode::no_controller, "broker {} has not reached a controller since it started",
              broker);
}

/// No topic has an empty name, so this view catches up with the controller and copies little.
ViewRequest view_without_topics() { return {.topic = ""}; }

}  // namespace

Routes::Routes(BrokerId self, std::set<Capability> capabilities, BrokerLink& link,
               RecentLog recent_log)
    : self_(self),
      capabilities_(std::move(capabilities)),
      link_(link),
      recent_log_(std::move(recent_log)) {}

Routes::Read Routes::read_route(std::string_view path) {
  constexpr std::pair<std::string_view, Read> routes[] = {
      {"/healthz", &Routes::health},       {"/readyz", &Routes::readiness},
      {"/v1/cluster", &Routes::cluster},   {"/v1/snapshot", &Routes::snapshot},
      {"/v1/configs", &Routes::configs},   {"/v1/history", &Routes::history},
      {"/v1/logs", &Routes::logs},         {"/metrics", &Routes::metrics},
      {"/v1/overview", &Routes::overview}, {"/v1/partition", &Routes::partition}};
  for (const auto& [known, read] : routes) {
    if (known == path) return read;
  }
  return page_file_at(path) != nullptr ? &Routes::page : nullptr;
}

HttpResponse Routes::answer(const HttpRequest& request, const ApiCaller& caller) const {
  const Read read = read_route(request.path);
  std::optional<AdminRequest> change = request_for(request.path);
  if (read == nullptr && !change) {
    return error_response(fail(ErrorCode::not_found, "there is no route {}; start at /v1/cluster",
                               printable(request.path)));
  }
  if (change && request.method != "POST") return wrong_method(request, "POST");
  if (!change && request.method != "GET" && request.method != "HEAD") {
    return wrong_method(request, "GET");
  }
  if (change && !is_json(request)) {
    return error_response({ErrorCode::invalid_input, "send Content-Type: application/json"}, 415);
  }
  if (const Status ours = check_cluster(request, change.has_value()); !ours) {
    return error_response(ours.error());
  }
  Result<HttpResponse> response =
      change ? submit(request, *std::move(change), caller) : (this->*read)(request);
  return response ? *std::move(response) : error_response(response.error());
}

Result<HttpResponse> Routes::cluster(const HttpRequest& request) const {
  REGENT_TRY(Query(request).finish());
  REGENT_ASSIGN(identity, identify());
  identity.answered_by = self_;
  identity.regent_version = REGENT_VERSION;
  for (const Capability each : capabilities_) identity.capabilities.emplace_back(name_of(each));
  return json_response(identity);
}

Result<HttpResponse> Routes::snapshot(const HttpRequest& request) const {
  Query query(request);
  const ViewRequest wanted{query.boolean("statuses").value_or(true), query.text("topic")};
  std::optional<JobId> job;
  if (const auto id = query.number("job")) job = JobId{*id};
  REGENT_TRY(query.finish());
  REGENT_ASSIGN(seen, view(wanted));
  return HttpResponse{.body = snapshot_to_json(snapshot_of(std::move(seen), capabilities_, job))};
}

Result<HttpResponse> Routes::configs(const HttpRequest& request) const {
  Query query(request);
  const auto scope = enum_named<ConfigScope>(query.text("scope").value_or(""));
  const std::string name = query.text("name").value_or("");
  REGENT_TRY(query.finish());
  if (!scope) {
    return fail(ErrorCode::invalid_input, "the parameter scope must be one of {}",
                enum_names(ConfigScope{}));
  }
  const ViewRequest wanted =
      scope == ConfigScope::topic ? ViewRequest{.topic = name} : view_without_topics();
  REGENT_ASSIGN(seen, view(wanted));
  if (seen.metadata.brokers.empty()) return not_joined(self_);
  REGENT_ASSIGN(entries, describe_configs(seen.metadata, *scope, name, self_));
  return json_response(ConfigsReply{seen.stale, std::move(entries)});
}

Result<HttpResponse> Routes::history(const HttpRequest& request) const {
  REGENT_TRY(require(Capability::history));
  Query query(request);
  HistoryFilter filter{.topic = query.text("topic"),
                       .partition = query.number("partition"),
                       .since = query.time("since")};
  if (const auto id = query.number("broker")) filter.broker = BrokerId{*id};
  REGENT_TRY(query.finish());
  REGENT_ASSIGN(seen, view(view_without_topics()));
  REGENT_ASSIGN(matching, events(filter));
  return json_response(HistoryReply{seen.stale, std::move(matching)});
}

Result<HttpResponse> Routes::logs(const HttpRequest& request) const {
  REGENT_TRY(require(Capability::logs));
  Query query(request);
  const std::optional<WallTime> since = query.time("since");
  REGENT_TRY(query.finish());
  LogReply reply{self_, recent_log_()};
  std::erase_if(reply.lines, [&](const LogLine& line) { return line.time < since; });
  return json_response(reply);
}

Result<HttpResponse> Routes::submit(const HttpRequest& request, AdminRequest change,
                                    const ApiCaller& caller) const {
  REGENT_TRY(Query(request).finish());
  REGENT_TRY(decode_admin_request(request.body, change));
  if (!caller.may_change && !std::visit([](const auto& typed) { return typed.dry_run; }, change)) {
    return fail(ErrorCode::not_authorized,
                "{} is in regent.readonly.users, and may only look or make dry runs",
                caller.principal.name);
  }
  if (const auto needed = capability_for(change)) REGENT_TRY(require(*needed));
  REGENT_TRY(wait_out_frozen_controller());
  const auto start = [change = std::move(change), principal = caller.principal](
                         AdminPort& broker, const Callback<Result<AdminReply>>& answer) {
    broker.submit(change, principal, answer);
  };
  REGENT_ASSIGN(reply,
                link_.call<Result<AdminReply>>(change_wait, start, ErrorCode::outcome_unknown));
  REGENT_TRY(reply);
  return HttpResponse{.body = encode_admin_reply(*reply)};
}

/// Delays a change until a frozen controller is replaced, since its outcome would otherwise be
/// unknown. A controller that is only slow still gets the change.
Status Routes::wait_out_frozen_controller() const {
  for (int check = 0; check < most_controller_checks; ++check) {
    REGENT_ASSIGN(seen, view(view_without_topics()));
    if (!seen.stale || !seen.store.reachable) break;
  }
  return {};
}

Result<ClusterReply> Routes::identify() const {
  return link_.call<ClusterReply>(read_wait, [](AdminPort& broker, const auto& answer) {
    ClusterReply reply{.cluster_id = broker.metadata().cluster.id, .ready = broker.ready()};
    for (const auto& [id, record] : broker.metadata().brokers) {
      reply.brokers.push_back({id, record.admin_url, record.is_up()});
    }
    answer(std::move(reply));
  });
}

Result<ClusterView> Routes::view(const ViewRequest& request) const {
  return link_.call<ClusterView>(read_wait, [request](AdminPort& broker, const auto& answer) {
    broker.view(request, answer);
  });
}

Result<std::vector<HistoryEvent>> Routes::events(const HistoryFilter& filter) const {
  return link_.call<std::vector<HistoryEvent>>(
      read_wait,
      [filter](AdminPort& broker, const auto& answer) { answer(broker.history(filter)); });
}

Status Routes::check_cluster(const HttpRequest& request, bool changes) const {
  const std::string expected = request.header(cluster_id_header);
  if (expected.empty()) return {};
  REGENT_ASSIGN(identity, identify());
  if (identity.cluster_id == expected) return {};
  if (!identity.cluster_id.empty()) {
    return fail(ErrorCode::wrong_cluster, "this is cluster {}, not {}", identity.cluster_id,
                printable(expected));
  }
  // The broker has no cluster id yet. Allow reads, but a change could reach the wrong cluster.
  if (!changes) return {};
  return not_joined(self_);
}

Status Routes::require(Capability capability) const {
  return capabilities_.contains(capability) ? Status() : lacking(capability);
}

}  // namespace regent
