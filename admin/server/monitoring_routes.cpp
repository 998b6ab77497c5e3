// The routes for those who watch a cluster: probes, Prometheus and the status page.

#include "admin/monitor/exposition.h"
#include "admin/monitor/partition_detail.h"
#include "admin/server/page_files.h"
#include "admin/server/query.h"
#include "admin/server/route.h"
#include "admin/server/shared_answer.h"

namespace regent {
namespace {

/// The page runs its own script and nothing else, and that script cannot turn text into markup.
constexpr const char* page_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

HttpResponse probe_passed() { return {.body = "{\"status\":\"ok\"}\n"}; }

Result<HttpResponse> get_health(const ApiCall& call) {
  REGENT_TRY(call.cluster.identify());
  return probe_passed();
}

Result<HttpResponse> get_readiness(const ApiCall& call) {
  // Unlike other routes, this one ignores unknown parameters: some probes add their own.
  REGENT_TRY(call.cluster.check_ready(Query(call.request).boolean("caught_up").value_or(true)));
  return probe_passed();
}

Result<HttpResponse> get_metrics(const ApiCall& call) {
  REGENT_TRY(Query(call.request).finish());
  REGENT_ASSIGN(text, call.cluster.metrics(call.caller));
  return HttpResponse{.body = std::move(text), .content_type = std::string(exposition_media_type)};
}

HttpResponse page_response(const PageFile& file) {
  return {
      .body = std::string(file.content),
      .content_type = std::string(file.media_type),
      .headers = {{"Content-Security-Policy", page_policy}, {"Referrer-Policy", "no-referrer"}}};
}

Result<HttpResponse> get_overview(const ApiCall& call, SharedAnswer& shared) {
  REGENT_TRY(Query(call.request).finish());
  const auto make = [&]() -> Result<HttpResponse> {
    REGENT_ASSIGN(backend, call.reading());
    REGENT_ASSIGN(snapshot, backend->snapshot({.statuses = true}));
    REGENT_ASSIGN(history, backend->history({}));
    return json_response(overview_of(snapshot, history));
  };
  return call.caller.sees_everything ? shared.get(make) : make();
}

Result<HttpResponse> get_partition(const ApiCall& call) {
  Query query(call.request);
  const std::optional<std::string> topic = query.text("topic");
  const std::optional<PartitionIndex> index = query.number("partition");
  REGENT_TRY(query.finish());
  if (!topic || !index) {
    return fail(ErrorCode::invalid_input, "the parameters topic and partition are needed");
  }
  REGENT_ASSIGN(backend, call.reading());
  REGENT_ASSIGN(snapshot, backend->snapshot({.statuses = true, .topic = topic}));
  REGENT_ASSIGN(detail, detail_of(snapshot, {*topic, *index}));
  return json_response(detail);
}

}  // namespace

std::vector<Route> monitoring_routes() {
  // Cached, because during an incident many people have the status page open.
  const auto overview = std::make_shared<SharedAnswer>(1s);
  std::vector<Route> routes{
      {"GET", "/healthz", get_health},
      {"GET", "/readyz", get_readiness},
      {"GET", "/metrics", get_metrics},
      {"GET", "/v1/overview",
       [overview](const ApiCall& call) { return get_overview(call, *overview); }},
      {"GET", "/v1/partition", get_partition}};
  for (const PageFile& file : status_page_files()) {
    routes.push_back({"GET", file.path, [file](const ApiCall&) { return page_response(file); }});
  }
  return routes;
}

}  // namespace regent
