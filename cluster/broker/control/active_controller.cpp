#include "cluster/broker/control/active_controller.h"

#include "cluster/broker/control/event_log.h"
#include "cluster/broker/control/store_errors.h"
#include "cluster/controller/access.h"
#include "cluster/controller/admission.h"
#include "cluster/controller/decisions.h"
#include "cluster/security/scram_credentials.h"

namespace regent {
namespace {

constexpr std::size_t moves_advanced_at_once = 5000;

std::size_t running_moves(const Metadata& metadata) {
  std::size_t moves = 0;
  for (const auto& [id, job] : metadata.jobs) {
    if (job.record.state == JobState::running) moves += job.moves.size();
  }
  return moves;
}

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
    context_.loop.offload(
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
      Committer::Handlers{[this](std::vector<Step> steps) { broadcast(std::move(steps)); },
                          handlers_.on_lost});
  state_.metadata = std::move(stored.metadata);
  state_.inherited_revision = state_.metadata.cluster.revision;
  history_ = std::move(stored.history);
  decide_now([&](Draft& draft) {
    finish_earlier_decisions(draft, context_.self(), takeover_.previous, takeover_.reason);
  });

  detector_.emplace(
      context_, state_.metadata,
      peer::encode_hello(peer::SeatNotice{state_.metadata.cluster.id, takeover_.seat}),
      [this](BrokerId broker, Reason reason) {
        absent_[broker] = reason;
        review_.schedule();
      });
  const Duration timeout = context_.settings.session_timeout;
  for (const auto& [id, broker] : state_.metadata.brokers) {
    if (!broker.is_up()) continue;
    // The previous controller has already ignored heartbeats and a challenge for a whole timeout.
    const bool overdue = id == takeover_.previous && takeover_.previous_was_silent;
    detector_->search_for(id, broker.endpoint, overdue ? timeout - timeout / 8 : 0ms);
  }
  review_membership();
}

Draft ActiveController::new_draft() {
  return {state_, context_.settings, std::max(context_.loop.wall_time(), context_.agreed_time()),
          context_.loop.random_uuid(), context_.dating_time()};
}

void ActiveController::decide_now(const std::function<void(Draft&)>& decision,
                                  Callback<Status> done) {
  Draft draft = new_draft();
  decision(draft);
  if (std::exchange(jobs_due_, false) || draft.touched_moves()) advance_jobs(draft);
  commit(draft, std::move(done));
}

void ActiveController::commit(Draft& draft, Callback<Status> done) {
  draft.raise_revision();
  committer_->add(draft.take_steps(), std::move(done));
}

void ActiveController::take_reports(BrokerId from, const std::vector<Report>& reports) {
  // Watermarks are resent every second, so drop them rather than risk a failed or slow commit.
  const bool store_has_room = context_.store.health().reachable && !committer_->is_backlogged();
  Draft draft = new_draft();
  for (const Report& report : reports) {
    if (store_has_room || !std::holds_alternative<WatermarkReport>(report)) {
      take_report(draft, from, report);
    }
  }
  // Advancing walks every move, so with many it is left to the next tick.
  jobs_due_ = jobs_due_ || draft.touched_moves();
  if (jobs_due_ && running_moves(state_.metadata) <= moves_advanced_at_once) {
    jobs_due_ = false;
    advance_jobs(draft);
  }
  commit(draft);
}

void ActiveController::broadcast(std::vector<Step> steps) {
  peer::MetadataUpdate update;
  for (Step& step : steps) {
    if (step.change) update.changes.push_back(std::move(*step.change));
    std::move(step.events.begin(), step.events.end(), std::back_inserter(update.events));
  }
  log_events(update.events);
  for (const HistoryEvent& event : update.events) context_.counters.decisions.add(event);
  append_history(history_, update.events);
  const Bytes frame = peer::encode(peer::FromController{std::move(update)});
  for (auto& [id, session] : sessions_) {
    if (session.phase == Phase::informed) session.connection->send(frame);
  }
}

void ActiveController::run_admin_call(SessionId id, const peer::AdminCall& call) {
  const bool dry_run = std::visit([](const auto& it) { return it.dry_run; }, call.request);
  // Refuse at once: a commit would time out, and a controller whose commit fails must resign.
  const StoreHealth store = context_.store.health();
  if (!store.reachable && !dry_run) {
    return send(id, peer::AdminAnswer{.id = call.id, .error = store_unavailable(store)});
  }
  state_.metadata.quorum = store.quorum;
  const AdminResponder respond =
      lifetime_.guard([this, id, call = call.id](Result<AdminReply> reply) {
        send(id, reply ? peer::AdminAnswer{call, *std::move(reply)}
                       : peer::AdminAnswer{.id = call, .error = reply.error()});
      });
  std::visit([&](const auto& request) { run(request, call.principal, respond); }, call.request);
}

template <class Request>
void ActiveController::run(const Request& request, const Principal& by,
                           const AdminResponder& respond) {
  answer_with([&](Draft& draft) { return as_admin_reply(decide(draft, request, by)); }, respond);
}

void ActiveController::run(const AlterUsers& request, const Principal& by,
                           const AdminResponder& respond) {
  answer_with(
      [&](Draft& draft) { return as_admin_reply(decide(draft, request, by, stored_credential)); },
      respond);
}

void ActiveController::answer_with(const std::function<Result<AdminReply>(Draft&)>& decision,
                                   const AdminResponder& respond) {
  const auto answer = std::make_shared<Result<AdminReply>>(Error{});
  decide_now([&](Draft& draft) { *answer = decision(draft); },
             [respond, answer](const Status& committed) {
               respond(committed ? std::move(*answer) : committed.error());
             });
}

void ActiveController::on_store_session_expired(BrokerId broker) {
  if (detector_) detector_->on_store_session_expired(broker);
}

void ActiveController::tick() {
  if (!detector_) return;
  detector_->tick();
  review_membership();
  // Put off periodic work rather than lose the controller role to a commit that cannot succeed.
  if (calling_roll_ || !context_.store.health().reachable) return;
  since_rebalance_ += tick_interval;
  const bool rebalance = context_.settings.auto_leader_rebalance &&
                         since_rebalance_ >= context_.settings.leader_rebalance_interval;
  if (rebalance) since_rebalance_ = 0ms;
  decide_now([&](Draft& draft) {
    expire_configs(draft, context_.agreed_time());
    if (context_.awake % 1s == 0ms) expire_deleted_topics(draft, context_.agreed_time());
    retry_elections(draft);
    if (rebalance) elect_all_preferred(draft);
  });
}

}  // namespace regent
