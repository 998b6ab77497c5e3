#include "cluster/broker/control/controller_election.h"

#include "cluster/base/logging.h"
#include "cluster/store/quorum_control.h"

namespace regent {
namespace {

/// A holder that refuses connections is almost surely dead; a live one answers within this.
constexpr Duration wait_after_refusal = 40ms;
/// A holder that only seems frozen, as the network has failed, answers through the store.
constexpr Duration wait_when_frozen = 200ms;
constexpr Duration pause_after_failure = 200ms;
constexpr Duration reluctance = 200ms;

}  // namespace

ControllerElection::ControllerElection(BrokerContext& context, Handlers handlers)
    : context_(context), handlers_(std::move(handlers)) {}

void ControllerElection::learn(const Seat& seat) {
  if (seat_is_known_ && seat.epoch < seat_.epoch) return;
  const Seat before = std::exchange(seat_, seat);
  const bool was_known = std::exchange(seat_is_known_, true);
  if (was_known && seat.epoch == before.epoch) {
    // Within an epoch the seat only moves forward, and another broker's report may be stale.
    if (!before.holder) seat_.holder.reset();
    seat_.challenged = std::max(seat.challenged, before.challenged);
    seat_.answered = std::max(seat.answered, before.answered);
  }
  if (seat_.holder) last_holder_ = seat_.holder->broker;

  if (!was_known || seat_.epoch != before.epoch || seat_.holder != before.holder) {
    seat_changed_ = context_.awake;
    challenging_ = false;
    challenge_timer_.reset();
    if (controller_ != nullptr && (seat_.epoch != controller_->epoch() || !seat_.holder)) {
      step_down("the seat is no longer this broker's");
    }
    handlers_.on_seat(seat_);
  }
  answer_challenges();
  claim_if_due();
}

void ControllerElection::claim_if_due() {
  if (!seat_is_known_ || controller_ != nullptr || rest_timer_ != nullptr) return;
  if (const QuorumControl* quorum = context_.store.quorum()) {
    if (quorum->leads()) claim(Reason::quorum_election, last_holder_is_silent());
    return;
  }
  // A seat in our own name is left from an earlier run or a failed commit, so it can be claimed.
  if (seat_.holder && seat_.holder != self()) return;
  if (reluctant_ && context_.awake - seat_changed_ < reluctance) return;
  claim(Reason::seat_empty, false);
}

bool ControllerElection::last_holder_is_silent() const {
  if (last_holder_ && context_.frozen.contains(*last_holder_)) return true;
  const std::optional<QuorumStatus> quorum = context_.store.health().quorum;
  const VoterStatus* voter = quorum && last_holder_ ? quorum->voter(*last_holder_) : nullptr;
  return voter != nullptr && voter->silent_ms >= context_.settings.session_timeout / 2;
}

void ControllerElection::claim(Reason reason, bool previous_was_silent) {
  if (retired_ || std::exchange(claiming_, true)) return;
  Takeover takeover{{}, reason, last_holder_, previous_was_silent, handlers_.cluster_id()};
  context_.store.claim(seat_.epoch, self(),
                       lifetime_.guard([this, takeover](Result<ControllerEpoch> epoch) mutable {
                         claiming_ = false;
                         if (!epoch) {
                           if (epoch.error().code != ErrorCode::fenced) rest(pause_after_failure);
                           return;
                         }
                         takeover.seat = {*epoch, self()};
                         takeover.revision = handlers_.revision();
                         take_seat(std::move(takeover));
                       }));
}

void ControllerElection::take_seat(Takeover takeover) {
  const Seat won = takeover.seat;
  if (retired_) return context_.store.resign(won.epoch, [](const Status&) {});
  if (seat_.epoch > won.epoch || (seat_.epoch == won.epoch && !seat_.holder)) return;
  log_info("this broker is the controller, in epoch {}", won.epoch);
  const auto on_lost = [this](const Error& error) {
    step_down(error.message);
    rest(pause_after_failure);
  };
  const auto on_fatal = [this](const Error& error) {
    retire([this, error] { handlers_.on_fatal(error); });
  };
  controller_ = std::make_unique<ActiveController>(context_, std::move(takeover),
                                                   ActiveController::Handlers{on_lost, on_fatal});
  learn(won);
  handlers_.on_seat(seat_);  // Even if the store told us first: the controller exists only now.
}

void ControllerElection::suspect(ChallengeCause suspicion) {
  if (!seat_.holder || seat_.holder == self()) return;
  if (QuorumControl* quorum = context_.store.quorum()) {
    if (handlers_.controller_is_frozen()) quorum->note_frozen(seat_.holder->endpoint);
    return;
  }
  if (retired_ || claiming_) return;
  if (rest_timer_ != nullptr || std::exchange(challenging_, true)) return;
  context_.store.challenge(
      seat_.epoch,
      lifetime_.guard([this, epoch = seat_.epoch, suspicion](Result<std::int64_t> challenge) {
        if (epoch != seat_.epoch) return;
        if (challenge) return await_answer(epoch, *challenge, suspicion);
        challenging_ = false;
        rest(pause_after_failure);
      }));
}

void ControllerElection::await_answer(ControllerEpoch epoch, std::int64_t challenge,
                                      ChallengeCause suspicion, Duration waited) {
  const Duration timeout = context_.settings.session_timeout * 2 / 3;
  const bool refused = suspicion == ChallengeCause::refused;
  const Duration step = refused ? wait_after_refusal : std::min(tick_interval, timeout - waited);
  challenge_timer_ = context_.loop.after(step, [=, this] {
    const Duration wait = waited + step;
    const bool is_frozen = wait >= wait_when_frozen && handlers_.controller_is_frozen();
    if (!refused && !is_frozen && wait < timeout) {
      return await_answer(epoch, challenge, suspicion, wait);
    }
    challenging_ = false;
    if (epoch != seat_.epoch || !seat_.holder || handlers_.controller_is_heard()) return;
    if (seat_.answered >= challenge) return rest(timeout - std::min(wait, timeout));
    log_warning("controller {} {} and did not answer a challenge", seat_.holder->broker,
                refused ? "refuses connections" : "is silent");
    claim(Reason::challenge_unanswered, !refused);
  });
}

void ControllerElection::answer_challenges() {
  if (controller_ == nullptr || seat_.answered >= seat_.challenged) return;
  // Answering would keep the seat from brokers that can reach each other.
  if (controller_->seems_cut_off()) return;
  if (std::exchange(answering_, true)) return;
  const Seat answered{seat_.epoch, seat_.holder, seat_.challenged, seat_.challenged};
  context_.store.answer(answered.epoch, answered.answered,
                        lifetime_.guard([this, answered](const Status& status) {
                          answering_ = false;
                          if (status) learn(answered);
                        }));
}

void ControllerElection::step_down(std::string_view why) {
  log_warning("this broker is no longer the controller: {}", why);
  controller_.reset();
}

void ControllerElection::rest(Duration pause) {
  rest_timer_ = context_.loop.after(pause, [this] { rest_timer_.reset(); });
}

void ControllerElection::retire(Task done) {
  retired_ = true;
  if (QuorumControl* quorum = context_.store.quorum()) {
    quorum->retire();
    done = [this, quorum, then = std::move(done)] { quorum->hand_over(lifetime_.guard(then)); };
  }
  if (controller_ == nullptr) return context_.loop.post(lifetime_.guard(std::move(done)));
  log_info("giving up the controller's seat");
  const ControllerEpoch epoch = controller_->epoch();
  controller_.reset();
  context_.store.resign(epoch,
                        lifetime_.guard([done = std::move(done)](const Status&) { done(); }));
}

void ControllerElection::tick() {
  if (controller_ != nullptr) controller_->tick();
  answer_challenges();
  claim_if_due();
}

}  // namespace regent
