#include "admin/backend/regent/served_steps.h"

#include <algorithm>

#include "admin/backend/kafka/throttle_lists.h"
#include "admin/backend/regent/replies.h"
#include "admin/http/workflow_api.h"

namespace regent {
namespace {

template <class Step>
Result<typename Step::Reply> take_served_step(AdminClient& client, const Step& step,
                                              bool changes = true) {
  const HttpRequest request{.method = "POST",
                            .path = std::string(Step::path),
                            .headers = {{"content-type", std::string(json_media_type)}},
                            .body = dump_json(as_json(step))};
  return reply_from<typename Step::Reply>(client.change(request, !changes));
}

/// A server that has restarted has lost its watch, and starts another. That one proves only a later
/// restart, so the roll may time out, but never takes a broker for restarted that was not.
class ServedRunWatch final : public RunWatch {
 public:
  ServedRunWatch(AdminClient& client, WatchRestart request)
      : client_(client), request_(std::move(request)) {}

  bool has_ended() override {
    const Result<RestartProgress> progress = take_served_step(client_, request_, false);
    if (progress) request_.watch = progress->watch;
    return progress && progress->ended;
  }

 private:
  AdminClient& client_;
  WatchRestart request_;
};

}  // namespace

Status throttle_through_serve(AdminClient& client, const std::vector<Assignment>& moves,
                              std::int64_t rate) {
  REGENT_TRY(take_served_step(client, ThrottleMoves{moves, rate}));
  return {};
}

Result<ReleasedThrottles> release_through_serve(Backend& backend, AdminClient& client,
                                                const std::vector<TopicPartition>& partitions) {
  Result<ReleasedThrottles> released = take_served_step(client, ReleaseThrottles{partitions});
  if (released || released.error().code != ErrorCode::not_authorized) return released;
  REGENT_ASSIGN(now, backend.snapshot({.brief = true}));
  const ThrottleLists lists(now.metadata);
  const auto is_throttled = [&](const TopicPartition& name) {
    return now.metadata.partition(name) != nullptr && lists.listed(name) != BrokersBySide();
  };
  const bool may_be_throttled = now.withheld.contains(Withheld::topic_configs) ||
                                std::ranges::any_of(partitions, is_throttled);
  if (may_be_throttled) return released;
  return ReleasedThrottles{};
}

Result<bool> cordon_through_serve(AdminClient& client, BrokerId broker) {
  REGENT_ASSIGN(outcome, take_served_step(client, CordonBroker{broker}));
  return outcome.cordoned;
}

Result<std::unique_ptr<RunWatch>> watch_through_serve(AdminClient& client, BrokerId broker) {
  REGENT_ASSIGN(begun, take_served_step(client, WatchRestart{broker}, false));
  if (!begun.watch) return std::unique_ptr<RunWatch>();
  return std::unique_ptr<RunWatch>(
      std::make_unique<ServedRunWatch>(client, WatchRestart{broker, begun.watch}));
}

}  // namespace regent
