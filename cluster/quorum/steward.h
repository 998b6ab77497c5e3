#pragma once

#include "cluster/quorum/outlook.h"

namespace regent::quorum {

/// The leader's changes of members, made one at a time. What is left to do can be read from the
/// members alone, so a new leader carries on: one that does not vote is joining, and one whose
/// address answers under another id has been wiped.
class Steward {
 public:
  Steward(EventLoop& loop, Participant& participant, const Outlook& outlook, Links& links);

  /// See QuorumControl. `done` may run inside the call.
  void add(const VoterAddress& voter, Callback<Status> done);
  void remove(BrokerId broker, Callback<Status> done);
  /// After each Outlook::refresh().
  void review();

 private:
  struct Order {
    bool adds = false;
    VoterAddress voter;
    Callback<Status> done;
    bool begun = false;
    Timer deadline;
  };

  void take(Order order);
  void carry_out_order(const std::vector<Member>& members);
  void end_order(const Status& status);
  void fail_order(std::string_view why);
  void admit_newcomers(const std::vector<Member>& members);
  bool remove_member(const Member& member, const std::vector<Member>& members);

  EventLoop& loop_;
  Participant& participant_;
  const Outlook& outlook_;
  Links& links_;
  std::optional<Order> order_;
};

}  // namespace regent::quorum
