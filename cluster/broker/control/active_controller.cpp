#include "cluster/broker/control/active_controller.h"

#include <functional>

#include "cluster/broker/control/event_log.h"
#include "cluster/broker/control/store_errors.h"
#include "cluster/controller/access.h"
#include "cluster/controller/admission.h"
#include "cluster/controller/decisions.h"
#include "cluster/security/scram_credentials.h"

namespace regent {
namespace {

/// The loop would go on answering for a controller that can no longer decide anything.
constexpr Duration longest_decision = 60s;

Status check_same_cluster(const BrokerContext& context, const std::string& on_disk,
                          const std::string& in_store) {
  if (on_disk.empty() || on_disk == in_store) return {};
  return fail(ErrorCode::wrong_cluster,
              "log directory {} belongs to cluster {}, but the metadata store at {} {}",
              context.config.log_dirs.front(), on_disk, context.store.health().location,
              in_store.empty() ? "is empty; restore it, or point the broker at the right one"
                               : "holds cluster " + in_store);
}

}  // namespace

ActiveController::ActiveController(BrokerContext& context, Takeover takeover, Handlers handlers)
    : context_(context),
      takeover_(std::move(takeover)),
      handlers_(std::move(handlers)),
      calling_roll_(context.own_record() == nullptr),
      review_(context.loop, [this] { review_membership(); }) {
  load();
}

void ActiveController::load() {
  context_.store.load(lifetime_.guard([this](Result<StoreContents> contents) {
    if (!contents) return std::exchange(handlers_.on_lost, {})(contents.error());
    auto stored = std::make_shared<Result<StoredMetadata>>(Error{});
    context_.loop.compute(
        [stored, loaded = std::move(*contents)] { *stored = decode_metadata(loaded); },
        lifetime_.guard([this, stored] { check_store(std::move(*stored)); }));
  }));
}

void ActiveController::check_store(Result<StoredMetadata> stored) {
  const auto stop = [this](const Error& error) { std::exchange(handlers_.on_fatal, {})(error); };
  if (!stored) return stop(stored.error());
  const Metadata& metadata = stored->metadata;
  // Check before anything is written, so that a refused store stays unchanged.
  ControllerState found{.metadata = {.cluster = metadata.cluster, .brokers = metadata.brokers},
                        .inherited_revision = metadata.cluster.revision};
  Status usable = check_same_cluster(context_, takeover_.cluster_id, metadata.cluster.id);
  if (usable) {
    usable =
        check_store_is_current(found, context_.self(), takeover_.revision, context_.store.health());
  }
  if (!usable) return stop(usable.error());
  if (!calling_roll_) return take_over(std::move(*stored));

  const auto kept = std::make_shared<StoredMetadata>(std::move(*stored));
  store_age_poll_.emplace(context_, kept->metadata, [this, stop, kept](const Status& current) {
    store_age_poll_.reset();
    current ? take_over(std::move(*kept)) : stop(current.error());
  });
}

void ActiveController::take_over(StoredMetadata stored) {
  committer_.emplace(
      context_, epoch(), stored,
      Committer::Handlers{std::bind_front(&ActiveController::broadcast, this), handlers_.on_lost});
  // A new cluster has no id yet, and no broker that would need the notice.
  const Bytes notice =
      peer::encode_hello(peer::SeatNotice{stored.metadata.cluster.id, takeover_.seat});
  decider_.emplace(context_, *committer_, std::move(stored), [this] { review_membership(); });
  decider_->add({[self = context_.self(), takeover = takeover_](Draft& draft) {
    finish_earlier_decisions(draft, self, takeover.previous, takeover.reason);
  }});

  detector_.emplace(context_, known(), notice, [this](BrokerId broker, Reason reason) {
    absent_[broker] = reason;
    review_.schedule();
  });
  const Duration timeout = context_.settings.session_timeout;
  for (const auto& [id, broker] : known().brokers) {
    if (!broker.is_up()) continue;
    // The previous controller has already ignored heartbeats and a challenge for a whole timeout.
    const bool overdue = id == takeover_.previous && takeover_.previous_was_silent;
    detector_->search_for(id, broker.endpoint, overdue ? timeout - timeout / 8 : 0ms);
  }
}

void ActiveController::decide_for(SessionId id, Decider::Work work) {
  work.is_wanted = [this, id] { return sessions_.contains(id); };
  decider_->add(std::move(work));
}

void ActiveController::take_reports(SessionId id, std::vector<Report> reports) {
  // Watermarks are resent every second, so drop them rather than risk a failed or slow commit.
  if (!context_.store.health().reachable || committer_->is_backlogged()) {
    std::erase_if(reports,
                  [](const Report& it) { return std::holds_alternative<WatermarkReport>(it); });
  }
  const BrokerId from = sessions_.at(id).registration.broker.id;
  const auto take = [from](std::vector<Report> taken) -> Decider::Work {
    return {[from, all = std::move(taken)](Draft& draft) {
      for (const Report& report : all) take_report(draft, from, report);
    }};
  };
  // No later session would repeat these, so they count even if this one ends first.
  const auto set_aside = std::ranges::stable_partition(
      reports, [](const Report& it) { return !std::holds_alternative<SetAsideReport>(it); });
  if (!set_aside.empty()) decider_->add(take({set_aside.begin(), set_aside.end()}));
  reports.erase(set_aside.begin(), set_aside.end());
  decide_for(id, take(std::move(reports)));
}

void ActiveController::broadcast(const Bytes& update, const std::vector<HistoryEvent>& events) {
  log_events(events);
  for (const HistoryEvent& event : events) context_.counters.decisions.add(event);
  for (auto& [id, session] : sessions_) {
    if (session.phase == Phase::informed) session.connection->send(update);
  }
}

void ActiveController::run_admin_call(SessionId id, peer::AdminCall call) {
  const bool dry_run = std::visit([](const auto& it) { return it.dry_run; }, call.request);
  // Refuse at once: a commit would time out, and a controller whose commit fails must resign.
  const StoreHealth store = context_.store.health();
  if (!store.reachable && !dry_run) {
    return send(id, peer::AdminAnswer{.id = call.id, .error = store_unavailable(store)});
  }
  const AdminCaller caller{
      id, call.principal, lifetime_.guard([this, id, call = call.id](Result<AdminReply> reply) {
        send(id, reply ? peer::AdminAnswer{call, *std::move(reply)}
                       : peer::AdminAnswer{.id = call, .error = reply.error()});
      })};
  std::visit([&](auto& request) { this->run(std::move(request), caller); }, call.request);
}

template <class Request>
void ActiveController::run(Request request, const AdminCaller& caller) {
  answer_with([asked = std::move(request), by = caller.principal](
                  Draft& draft) { return as_admin_reply(decide(draft, asked, by)); },
              caller);
}

void ActiveController::run(AlterUsers request, const AdminCaller& caller) {
  answer_with(
      [asked = std::move(request), by = caller.principal](Draft& draft) {
        return as_admin_reply(decide(draft, asked, by, stored_credential));
      },
      caller);
}

void ActiveController::answer_with(std::function<Result<AdminReply>(Draft&)> decision,
                                   const AdminCaller& caller) {
  const auto answer = std::make_shared<Result<AdminReply>>(Error{});
  decide_for(
      caller.session,
      {.decide = [answer, make = std::move(decision)](Draft& draft) { *answer = make(draft); },
       .done =
           [respond = caller.respond, answer](const Status& committed) {
             respond(committed ? std::move(*answer) : committed.error());
           }});
}

void ActiveController::on_store_session_expired(BrokerId broker) {
  if (detector_) detector_->on_store_session_expired(broker);
}

void ActiveController::tick() {
  if (!detector_) return;
  if (decider_->busy_for() > longest_decision) {
    return std::exchange(handlers_.on_lost,
                         {})(fail(ErrorCode::timed_out, "a decision does not end"));
  }
  detector_->tick();
  review_membership();
  // Put off periodic work rather than lose the controller role to a commit that cannot succeed.
  if (calling_roll_ || !context_.store.health().reachable) return;
  since_rebalance_ += tick_interval;
  if (decider_->has_periodic_work_waiting()) return;
  const bool rebalance = context_.settings.auto_leader_rebalance &&
                         since_rebalance_ >= context_.settings.leader_rebalance_interval;
  if (rebalance) since_rebalance_ = 0ms;
  const bool new_second = context_.awake - deleted_topics_checked_ >= 1s;
  if (new_second) deleted_topics_checked_ = context_.awake;
  decider_->add({.decide =
                     [rebalance, new_second, agreed_time = context_.agreed_time()](Draft& draft) {
                       expire_configs(draft, agreed_time);
                       if (new_second) expire_deleted_topics(draft, agreed_time);
                       retry_elections(draft);
                       if (rebalance) elect_all_preferred(draft);
                     },
                 .is_periodic = true});
}

}  // namespace regent
