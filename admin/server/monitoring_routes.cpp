// The routes for those who watch a cluster: probes, Prometheus and the status page.

#include "admin/monitor/exposition.h"
#include "admin/server/page_routes.h"
#include "admin/server/query.h"
#include "admin/server/route.h"

namespace regent {
namespace {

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

}  // namespace

std::vector<Route> monitoring_routes() {
  std::vector<Route> routes = status_page_routes();
  routes.push_back({"GET", "/healthz", get_health});
  routes.push_back({"GET", "/readyz", get_readiness});
  routes.push_back({"GET", "/metrics", get_metrics});
  return routes;
}

}  // namespace regent
