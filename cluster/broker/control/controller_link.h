#pragma once

#include "cluster/broker/control/controller_election.h"
#include "cluster/broker/peer_messages.h"

namespace regent {

/// This broker's session with the controller, whoever that is: it registers, sends heartbeats,
/// reports and admin requests, and receives the metadata. It redials for as long as it lives.
class ControllerLink {
 public:
  struct Handlers {
    std::function<Registration()> registration;
    /// A connection to the controller when this broker holds the seat.
    std::function<std::unique_ptr<Connection>()> connect_locally;
    Callback<peer::MetadataUpdate> on_metadata;
    Callback<ChallengeCause> on_suspicion;
    Callback<peer::SeatNotice> on_seat_notice;
    Callback<Error> on_refused;
  };

  ControllerLink(BrokerContext& context, Handlers handlers);

  /// Ends any session, and opens one with the holder of `seat`.
  void follow(const Seat& seat);
  const Seat& seat() const { return seat_; }
  /// While `withheld`, there is no session, so the controller takes this broker for failed.
  void withhold(bool withheld);
  void announce_stopping();
  /// While the last update is still being applied, the session's later frames wait.
  void set_applying(bool applying);
  bool is_applying() const { return applying_; }
  void tick();

  /// The controller that has admitted this broker on the present connection.
  std::optional<BrokerId> controller() const;
  /// False when the controller has been quiet for long enough to be challenged.
  bool is_heard() const;
  /// Whether the controller's whole process has gone silent, not only its session.
  bool is_frozen() const;
  /// False whenever this broker may have lost a leadership without knowing it. Use it only to
  /// choose between errors: safety rests on epochs.
  bool is_in_touch() const;
  /// True when the store answers but its controller has long been silent: the cluster has most
  /// likely gone on without this broker.
  bool is_left_behind() const;

  /// With no session the report is dropped, as the next session repeats it. Only a SetAsideReport
  /// is queued until then.
  void report(Report report);
  void submit(AdminRequest request, const Principal& principal, Callback<Result<AdminReply>> done);
  /// Calls `done` once this broker has every change that the controller has committed by now, or
  /// never, if the session ends first.
  void after_barrier(Task done);

 private:
  struct Call {
    Bytes unsent;  ///< Empty once the request has been sent to a controller.
    AwakeTime submitted{};
    Callback<Result<AdminReply>> done;
  };

  void connect();
  void end_session();
  void on_close(CloseReason reason);
  void on_frame(Bytes frame);
  void take(std::optional<peer::FromController> message);
  bool is_listening() const { return !applying_ && !decoding_; }
  void on_answer(peer::AdminAnswer answer);
  void ping();
  void send_reports();
  void send_calls();
  void fail_calls(const std::function<bool(const Call&)>& which, const Error& error);

  BrokerContext& context_;
  Handlers handlers_;
  Seat seat_;
  std::unique_ptr<Connection> connection_;
  bool admitted_ = false;
  bool applying_ = false;
  bool decoding_ = false;
  bool withheld_ = false;
  bool stopping_ = false;
  bool refused_ = false;        ///< The last attempt to connect was refused.
  Duration silence_{};          ///< How long this controller has been silent, across connections.
  Duration connection_idle_{};  ///< How long this connection has been silent.
  Duration since_ping_{};
  RedialDelay redial_delay_;
  Timer redial_timer_;

  std::int64_t last_id_ = 0;
  std::map<std::int64_t, Call> calls_;
  std::map<std::int64_t, Task> barriers_;
  std::vector<Report> reports_;
  Deferred reporting_;
  Instant dazed_until_;  ///< After a process pause, the metadata counts as stale until this time.
  Lifetime session_;
  Lifetime lifetime_;
};

}  // namespace regent
