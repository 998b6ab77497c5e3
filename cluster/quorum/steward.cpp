#include "cluster/quorum/steward.h"

#include <algorithm>

#include "cluster/base/logging.h"

namespace regent::quorum {
namespace {

BrokerId broker_of(const Member& member) { return member.address.broker; }

}  // namespace

Steward::Steward(EventLoop& loop, Participant& participant, const Outlook& outlook, Links& links)
    : loop_(loop), participant_(participant), outlook_(outlook), links_(links) {}

void Steward::add(const VoterAddress& voter, Callback<Status> done) {
  links_.want(voter.endpoint);
  take({true, voter, std::move(done)});
}

void Steward::remove(BrokerId broker, Callback<Status> done) {
  take({false, {broker}, std::move(done)});
}

void Steward::take(Order order) {
  if (order_) {
    return order.done(fail(ErrorCode::store_unavailable,
                           "Nothing was changed: another change of voters is under way."));
  }
  order_ = std::move(order);
  order_->deadline = loop_.after(MetadataStore::operation_deadline, [this] {
    const VoterAddress& voter = order_->voter;
    const bool silent = order_->adds && outlook_.presence_of(voter) == nullptr;
    fail_order(silent ? fmt::format("broker {} does not answer at {} as a part of this quorum",
                                    voter.broker, to_string(voter.endpoint))
                      : "the quorum did not confirm it in time");
  });
  review();
}

void Steward::review() {
  const Consensus& consensus = participant_.consensus();
  if (order_ && consensus.role() != Role::leader) {
    return fail_order(fmt::format("broker {} no longer leads the quorum", outlook_.own().broker));
  }
  if (participant_.handing_over || !consensus.can_change_members()) return;
  if (order_) carry_out_order(std::vector(consensus.members()));
  if (consensus.can_change_members()) admit_newcomers(std::vector(consensus.members()));
}

void Steward::carry_out_order(const std::vector<Member>& members) {
  const VoterAddress voter = order_->voter;
  const auto member = std::ranges::find(members, voter.broker, broker_of);
  if ((member != members.end()) == order_->adds) return end_order({});
  if (!order_->adds) {
    if (!remove_member(*member, members)) {
      return end_order(fail(ErrorCode::unsafe, "The quorum cannot spare broker {}.", voter.broker));
    }
    order_->begun = true;
  } else if (const Presence* heard = outlook_.presence_of(voter)) {
    // A copy of a voter's disk would be that voter to Raft, and could vote twice in its name.
    if (std::ranges::count(members, heard->member, &Member::id) > 0) {
      return end_order(
          fail(ErrorCode::unsafe, "Broker {} has a copy of a voter's journal.", voter.broker));
    }
    order_->begun = true;
    participant_.act([&](Consensus& consensus) { consensus.add({heard->member, voter}); });
  }
}

void Steward::admit_newcomers(const std::vector<Member>& members) {
  for (const Member& member : members) {
    const Presence* heard = outlook_.presence_of(member.address);
    if (heard == nullptr || !heard->problem.empty()) continue;
    if (heard->member == member.id) {
      const bool alone = std::ranges::count(members, broker_of(member), broker_of) == 1;
      if (member.votes || !alone) continue;
      return participant_.act([&](Consensus& consensus) { consensus.promote(member.id); });
    }
    // The newcomer is added first, so that the broker is never left out altogether.
    if (std::ranges::count(members, heard->member, &Member::id) == 0) {
      log_warning("voter {} is back with an empty journal; readmitting it", broker_of(member));
      return participant_.act(
          [&](Consensus& consensus) { consensus.add({heard->member, member.address}); });
    }
    if (remove_member(member, members)) return;
  }
}

bool Steward::remove_member(const Member& member, const std::vector<Member>& members) {
  const bool among_last_two = member.votes && std::ranges::count_if(members, &Member::votes) <= 2;
  if (among_last_two || member.id == participant_.id()) return false;
  participant_.act([&](Consensus& consensus) { consensus.remove(member.id); });
  return true;
}

void Steward::fail_order(std::string_view why) {
  end_order(order_->begun
                ? fail(ErrorCode::outcome_unknown, "The voters may or may not change: {}.", why)
                : fail(ErrorCode::store_unavailable, "Nothing was changed: {}.", why));
}

void Steward::end_order(const Status& status) {
  const Callback<Status> done = std::move(order_->done);
  order_.reset();
  done(status);
}

}  // namespace regent::quorum
