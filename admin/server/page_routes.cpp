#include "admin/server/page_routes.h"

#include "admin/monitor/partition_detail.h"
#include "admin/records/leader_queries.h"
#include "admin/server/page_answers.h"
#include "admin/server/page_files.h"
#include "admin/server/query.h"

namespace regent {
namespace {

/// The page runs its own script and nothing else, and that script cannot turn text into markup.
constexpr const char* page_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

HttpResponse page_response(const PageFile& file) {
  return {
      .body = std::string(file.content),
      .content_type = std::string(file.media_type),
      .headers = {{"Content-Security-Policy", page_policy}, {"Referrer-Policy", "no-referrer"}}};
}

Result<PartitionDetail> read_partition_detail(const ApiCall& call, const TopicPartition& name) {
  if (const auto watched = call.cluster.watched()) {
    if (!watched->snapshot)
      return Error{ErrorCode::unreachable, "the cluster has not answered yet"};
    REGENT_ASSIGN(detail, detail_of(*watched->snapshot, name));
    detail.stale = detail.stale || watched->metadata.is_stale(wall_time_now());
    return std::move(detail);
  }
  REGENT_ASSIGN(backend, call.reading());
  REGENT_ASSIGN(snapshot, backend->snapshot({.statuses = true, .topic = name.topic}));
  return detail_of(snapshot, name);
}

Result<HttpResponse> get_partition(const ApiCall& call) {
  Query query(call.request);
  const std::optional<std::string> topic = query.text("topic");
  const std::optional<PartitionIndex> index = query.number("partition");
  REGENT_TRY(query.finish());
  if (!topic || !index) {
    return fail(ErrorCode::invalid_input, "the parameters topic and partition are needed");
  }
  REGENT_ASSIGN(detail, read_partition_detail(call, {*topic, *index}));
  return json_response(detail);
}

/// Callers share answers only with those who may see the same.
class PageAudiences {
 public:
  std::shared_ptr<PageAnswers> answers_for(const ApiCaller& caller) {
    const Instant now = std::chrono::steady_clock::now();
    const std::lock_guard lock(mutex_);
    std::erase_if(audiences_,
                  [&](const auto& it) { return now - it.second.asked > Trend::coarse_span; });
    Audience& audience =
        audiences_[caller.sees_everything ? std::nullopt : std::optional(caller.principal.name)];
    if (!audience.answers) audience.answers = std::make_shared<PageAnswers>(started_);
    audience.asked = now;
    return audience.answers;
  }

 private:
  struct Audience {
    std::shared_ptr<PageAnswers> answers;
    Instant asked;
  };

  const WallTime started_ = wall_time_now();
  std::mutex mutex_;
  std::map<std::optional<std::string>, Audience> audiences_;
};

}  // namespace

std::vector<Route> status_page_routes() {
  const auto audiences = std::make_shared<PageAudiences>();
  const auto shared = [&audiences](Result<HttpResponse> (PageAnswers::*answer)(const ApiCall&)) {
    return [all = audiences, answer](const ApiCall& call) -> Result<HttpResponse> {
      REGENT_TRY(Query(call.request).finish());
      const std::shared_ptr<PageAnswers> answers = all->answers_for(call.caller);
      return ((*answers).*answer)(call);
    };
  };
  std::vector<Route> routes{{"GET", "/v1/overview", shared(&PageAnswers::overview)},
                            {"GET", "/v1/dashboard", shared(&PageAnswers::dashboard)},
                            {"GET", "/v1/trend", shared(&PageAnswers::trend)},
                            {"GET", "/v1/partition", get_partition}};
  for (const PageFile& file : status_page_files()) {
    routes.push_back({"GET", file.path, [file](const ApiCall&) { return page_response(file); }});
  }
  return routes;
}

}  // namespace regent
