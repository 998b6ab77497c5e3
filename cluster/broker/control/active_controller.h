#pragma once

#include "cluster/broker/control/decider.h"
#include "cluster/broker/control/failure_detector.h"
#include "cluster/broker/control/store_age_poll.h"
#include "cluster/broker/peer_messages.h"

namespace regent {

/// How a broker came to be controller.
struct Takeover {
  Seat seat;
  Reason reason = Reason::seat_empty;
  std::optional<BrokerId> previous;
  bool previous_was_silent = false;
  std::string cluster_id;  ///< Stored on this broker's disks; empty if they are new.
  Revision revision = 0;   ///< The latest metadata revision that those disks have seen.
};

/// The controller for one epoch: holds a session with every broker, feeds what happens to the pure
/// decisions in cluster/controller, commits their changes, and only then sends them out.
class ActiveController {
 public:
  struct Handlers {
    /// Both should destroy the controller. After on_fatal the broker must stop as well.
    Callback<Error> on_lost;
    Callback<Error> on_fatal;
  };

  /// Starts loading the metadata. Brokers may connect meanwhile.
  ActiveController(BrokerContext& context, Takeover takeover, Handlers handlers);

  ControllerEpoch epoch() const { return takeover_.seat.epoch; }
  void accept(Registration registration, std::unique_ptr<Connection> connection);
  void on_store_session_expired(BrokerId broker);
  /// True if several other brokers should be up but none is heard, so the fault is probably here.
  bool seems_cut_off() const;
  void tick();

 private:
  using SessionId = std::int64_t;
  using AdminResponder = Callback<Result<AdminReply>>;
  struct AdminCaller {
    SessionId session = 0;
    Principal principal;
    AdminResponder respond;
  };
  /// A session is `admitted` once that is decided, `informed` once it has been sent the metadata.
  enum class Phase { waiting, admitted, informed };
  struct Session {
    Registration registration;
    std::unique_ptr<Connection> connection;
    Phase phase = Phase::waiting;
    AwakeTime opened{};
    AwakeTime last_heard{};
    std::optional<WallTime> clock;  ///< The broker's clock at its last heartbeat.
  };

  // active_controller.cpp
  void load();
  void check_store(Result<StoredMetadata> stored);
  void take_over(StoredMetadata stored);
  /// The cluster's and the brokers' records, as last decided.
  const Metadata& known() const { return decider_->summary().metadata; }
  /// Queues a decision that the session asked for. It is dropped if the session ends first.
  void decide_for(SessionId id, Decider::Work work);
  void take_reports(SessionId id, std::vector<Report> reports);
  void broadcast(const Bytes& update, const std::vector<HistoryEvent>& events);
  void run_admin_call(SessionId id, peer::AdminCall call);
  template <class Request>
  void run(Request request, const AdminCaller& caller);
  void run(AlterUsers request, const AdminCaller& caller);
  void answer_with(std::function<Result<AdminReply>(Draft&)> decision, const AdminCaller& caller);

  // store_requests.cpp
  void run(AddVoter request, const AdminCaller& caller);
  void run(RemoveVoter request, const AdminCaller& caller);
  void run(CopyMetadata request, const AdminCaller& caller);
  Metadata known_with_quorum() const;
  /// Makes the store's callback for a voter change, which records it in history and then responds.
  Callback<Status> after_voter_change(const Cause& cause, std::string detail, Done reply,
                                      AdminResponder respond);

  // controller_sessions.cpp
  void on_frame(SessionId id, ByteView frame);
  void close_session(SessionId id);
  void send(SessionId id, const peer::FromController& message);
  std::optional<SessionId> session_of(BrokerId broker) const;
  /// Builds the echo with the second latest broker clock, which one wrong clock cannot push ahead.
  peer::Ping echo_with_time(const peer::Ping& ping) const;
  Status check_may_join(const Registration& newcomer) const;
  /// The waiting sessions that may be admitted now, one per broker. Refuses those that never may.
  std::map<BrokerId, SessionId> judge_waiting();
  void review_membership();
  void inform(const std::map<BrokerId, SessionId>& admitted, const Bytes& update);

  BrokerContext& context_;
  const Takeover takeover_;
  Handlers handlers_;
  std::optional<StoreAgePoll> store_age_poll_;
  std::optional<Committer> committer_;  ///< Set, like the next two, once the metadata is loaded.
  std::optional<Decider> decider_;
  std::optional<FailureDetector> detector_;

  std::map<SessionId, Session> sessions_;
  SessionId last_session_ = 0;
  const AwakeTime began_ = context_.awake;
  bool reached_another_ = false;
  std::map<BrokerId, Reason> absent_;  ///< Found to have failed, and not yet marked down.
  /// True after a full cluster restart until every broker has registered or is known to be down.
  /// They are then handled together, or the first back would be dropped from ISRs of dead brokers.
  bool calling_roll_;
  Deferred review_;
  Duration since_rebalance_{};
  AwakeTime deleted_topics_checked_{};
  Lifetime lifetime_;
};

}  // namespace regent
