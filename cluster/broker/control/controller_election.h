#pragma once

#include "cluster/broker/control/active_controller.h"

namespace regent {

/// Why a broker doubts the controller.
enum class ChallengeCause { refused, silent };

/// This broker's part in electing the controller. It claims the seat (the controller role) when
/// that is empty, challenges a holder that seems gone, answers challenges, and runs the controller
/// while it holds the seat. On the quorum store nobody challenges: the Raft leader claims it.
class ControllerElection {
 public:
  struct Handlers {
    Callback<Seat> on_seat;  ///< The epoch or its holder has changed.
    std::function<std::string()> cluster_id;
    std::function<Revision()> revision;  ///< The latest metadata revision on this broker's disks.
    /// Whether the controller has been heard from lately, which cancels a challenge.
    std::function<bool()> controller_is_heard;
    std::function<bool()> controller_is_frozen;
    Callback<Error> on_fatal;
  };

  ControllerElection(BrokerContext& context, Handlers handlers);

  /// Null unless this broker is the controller.
  ActiveController* controller() { return controller_.get(); }
  const Seat& seat() const { return seat_; }

  /// Takes in a seat read from the store or reported by another broker.
  void learn(const Seat& seat);
  void claim_if_due();
  void suspect(ChallengeCause suspicion);
  /// Makes a stopping broker wait briefly before claiming an empty seat, so that others go first.
  void become_reluctant() { reluctant_ = true; }
  /// Resigns if this broker is the controller, and never claims the seat again.
  void retire(Task done);
  void tick();

 private:
  SeatHolder self() const { return {context_.self(), context_.config.advertised}; }
  /// Whether the quorum has been unable to reach the last holder for an election timeout.
  bool last_holder_is_silent() const;
  void claim(Reason reason, bool previous_was_silent);
  void take_seat(Takeover takeover);
  void await_answer(ControllerEpoch epoch, std::int64_t challenge, ChallengeCause suspicion,
                    Duration waited = 0ms);
  void answer_challenges();
  void step_down(std::string_view why);
  /// Does nothing more for `pause`, so that a failing store is not hammered.
  void rest(Duration pause);

  BrokerContext& context_;
  Handlers handlers_;
  Seat seat_;
  bool seat_is_known_ = false;
  std::optional<BrokerId> last_holder_;
  AwakeTime seat_changed_{};
  std::unique_ptr<ActiveController> controller_;

  bool claiming_ = false;
  bool challenging_ = false;
  bool answering_ = false;
  bool reluctant_ = false;
  bool retired_ = false;
  Timer rest_timer_;
  Timer challenge_timer_;
  Lifetime lifetime_;
};

}  // namespace regent
