#include "admin/http/request_body.h"
#include "admin/server/query.h"
#include "admin/server/restart_watches.h"
#include "cluster/controller/lookup.h"

namespace regent {
namespace {

Result<HttpResponse> post_cordon(const ApiCall& call) {
  REGENT_TRY(Query(call.request).finish());
  REGENT_ASSIGN(request, decode_request<CordonBroker>(call.request.body, {"broker"}));
  REGENT_ASSIGN(backend, call.changing(false));
  REGENT_ASSIGN(snapshot, backend->snapshot({.brief = true}));
  REGENT_TRY(find_broker(snapshot.metadata, request.broker));
  REGENT_ASSIGN(cordoned, backend->cordon(snapshot, request.broker));
  return json_response(CordonOutcome{cordoned});
}

Result<HttpResponse> post_throttle(const ApiCall& call) {
  REGENT_TRY(Query(call.request).finish());
  REGENT_ASSIGN(request,
                decode_request<ThrottleMoves>(call.request.body, {"partitions", "throttle"}));
  if (request.throttle <= 0) {
    return fail(ErrorCode::invalid_input, "throttle: expected more than 0 bytes a second");
  }
  REGENT_ASSIGN(backend, call.changing(false));
  REGENT_TRY(backend->throttle_moves(request.partitions, request.throttle));
  return json_response(ThrottleOutcome{request.throttle});
}

Result<HttpResponse> post_throttle_release(const ApiCall& call) {
  REGENT_TRY(Query(call.request).finish());
  REGENT_ASSIGN(request, decode_request<ReleaseThrottles>(call.request.body, {"partitions"}));
  REGENT_ASSIGN(backend, call.changing(false));
  REGENT_ASSIGN(released, backend->release_throttles(request.partitions));
  return json_response(released);
}

Result<HttpResponse> post_restart_watch(const ApiCall& call, RestartWatches& watches) {
  REGENT_TRY(Query(call.request).finish());
  REGENT_ASSIGN(request, decode_request<WatchRestart>(call.request.body, {"broker"}));
  // Watching changes nothing. But a roll that could not hold its elections afterwards must be
  // refused now, before it has stopped a broker.
  REGENT_TRY(call.changing(false));
  call.changes = false;
  REGENT_ASSIGN(progress, watches.poll(call, request));
  return json_response(progress);
}

}  // namespace

std::vector<Route> workflow_routes() {
  const auto watches = std::make_shared<RestartWatches>();
  return {{"POST", CordonBroker::path, post_cordon},
          {"POST", ThrottleMoves::path, post_throttle},
          {"POST", ReleaseThrottles::path, post_throttle_release},
          {"POST", WatchRestart::path,
           [watches](const ApiCall& call) { return post_restart_watch(call, *watches); }}};
}

}  // namespace regent
