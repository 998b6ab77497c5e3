#pragma once

#include <map>

#include "cluster/quorum/outlook.h"

namespace regent::quorum {

/// Takes this broker's commands to the leader, wherever that is. They go one at a time, which
/// keeps their order across a change of leader.
class Calls {
 public:
  Calls(EventLoop& loop, Participant& participant, const Outlook& outlook, Links& links);

  /// `done` runs on a later turn of the loop, with MetadataStore's errors.
  void submit(Command command, Callback<Result<Answer>> done);
  /// After each Outlook::refresh().
  void review();
  void on_answer(Answer answer);
  void on_link_closed(const Endpoint& endpoint);
  /// Fails those that have not been sent.
  void refuse_waiting(const Error& error);

  /// A claim has yet to be answered.
  bool is_claiming() const { return claims_ > 0; }

 private:
  struct Call {
    Command command;
    Callback<Result<Answer>> done;
    Timer deadline;
  };
  /// The first of calls_ is with a leader.
  struct Sent {
    std::int64_t call = 0;
    std::int64_t request = 0;
    Outlook::Leader to;
  };

  void send_first();
  void lose_track(std::string_view why);
  void expire(std::int64_t call);
  void finish(std::int64_t call, Result<Answer> outcome);

  EventLoop& loop_;
  Participant& participant_;
  const Outlook& outlook_;
  Links& links_;
  std::map<std::int64_t, Call> calls_;
  std::int64_t last_id_ = 0;
  std::optional<Sent> sent_;
  int claims_ = 0;
  Deferred send_next_;
  Lifetime lifetime_;
};

}  // namespace regent::quorum
