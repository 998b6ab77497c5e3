// The routes for those who watch a cluster: probes, Prometheus and the status page.

#include "admin/monitor/exposition.h"
#include "admin/monitor/metrics.h"
#include "admin/monitor/partition_detail.h"
#include "admin/server/page_files.h"
#include "admin/server/query.h"
#include "admin/server/routes.h"
#include "admin/snapshot/views.h"

namespace regent {
namespace {

/// The page runs its own script and nothing else, and that script cannot turn text into markup.
constexpr const char* page_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

HttpResponse probe_passed() { return {.body = "{\"status\":\"ok\"}\n"}; }

}  // namespace

Result<HttpResponse> Routes::health(const HttpRequest& /*request*/) const {
  REGENT_TRY(identify());
  return probe_passed();
}

Result<HttpResponse> Routes::readiness(const HttpRequest& request) const {
  // Unlike other routes, this one ignores unknown parameters: some probes add their own.
  const bool must_be_caught_up = Query(request).boolean("caught_up").value_or(true);
  const auto judge = [must_be_caught_up, self = self_](const AdminPort& broker) -> Status {
    if (!broker.ready()) {
      return fail(ErrorCode::no_controller,
                  "broker {} is not registered with a controller, or is stopping", self);
    }
    if (!must_be_caught_up || broker.caught_up()) return {};
    return fail(ErrorCode::unreachable, "broker {} has replicas that are still catching up", self);
  };
  REGENT_ASSIGN(verdict,
                link_.call<Status>(read_wait, [judge](AdminPort& broker, const auto& answer) {
                  answer(judge(broker));
                }));
  REGENT_TRY(verdict);
  return probe_passed();
}

Result<HttpResponse> Routes::metrics(const HttpRequest& request) const {
  REGENT_TRY(Query(request).finish());
  REGENT_ASSIGN(now, link_.call<Measurements>(read_wait, [](AdminPort& broker, const auto& answer) {
    broker.measure(answer);
  }));
  return HttpResponse{.body = metrics_text(now),
                      .content_type = std::string(exposition_media_type)};
}

Result<HttpResponse> Routes::page(const HttpRequest& request) const {
  const PageFile& file = *page_file_at(request.path);
  return HttpResponse{
      .body = std::string(file.content),
      .content_type = std::string(file.media_type),
      .headers = {{"Content-Security-Policy", page_policy}, {"Referrer-Policy", "no-referrer"}}};
}

Result<HttpResponse> Routes::overview(const HttpRequest& request) const {
  REGENT_TRY(Query(request).finish());
  return overview_.get([this]() -> Result<HttpResponse> {
    REGENT_ASSIGN(seen, view({.statuses = true}));
    REGENT_ASSIGN(history, events({}));
    return json_response(overview_of(snapshot_of(std::move(seen), capabilities_, {}), history));
  });
}

Result<HttpResponse> Routes::partition(const HttpRequest& request) const {
  Query query(request);
  const std::optional<std::string> topic = query.text("topic");
  const std::optional<PartitionIndex> index = query.number("partition");
  REGENT_TRY(query.finish());
  if (!topic || !index) {
    return fail(ErrorCode::invalid_input, "the parameters topic and partition are needed");
  }
  REGENT_ASSIGN(seen, view({.statuses = true, .topic = topic}));
  REGENT_ASSIGN(detail, detail_of(snapshot_of(std::move(seen), {}, {}), {*topic, *index}));
  return json_response(detail);
}

}  // namespace regent
