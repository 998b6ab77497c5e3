#include "cluster/quorum/leader_client.h"

namespace regent::quorum {

LeaderClient::LeaderClient(EventLoop& loop, RaftReplica& replica, const QuorumView& view,
                           PeerConnections& peers)
    : loop_(loop), replica_(replica), view_(view), peers_(peers), send_next_(loop, [this] {
        send_first();
      }) {}

void LeaderClient::submit(Command command, Callback<Result<Answer>> done) {
  const std::int64_t id = ++last_id_;
  if (command.operation == Operation::claim) ++claims_;
  calls_[id] = {std::move(command), std::move(done),
                loop_.after(MetadataStore::operation_deadline, [this, id] { expire(id); })};
  send_next_.schedule();
}

void LeaderClient::review() {
  const auto& leader = view_.leader();
  if (sent_ && leader && leader->term > sent_->to.term) fail_as_unknown("another was elected");
  send_first();
}

void LeaderClient::send_first() {
  const auto& leader = view_.leader();
  if (sent_ || calls_.empty() || !leader || !leader->serving) return;
  const bool local = leader->address.broker == view_.own().broker;
  if (!local && !peers_.has_room(leader->address.endpoint)) return;
  sent_ = {calls_.begin()->first, ++last_id_, *leader};
  Request request{sent_->request, leader->term, calls_.begin()->second.command};
  if (!local) return peers_.send(leader->address.endpoint, std::move(request));
  replica_.perform(std::move(request),
                   lifetime_.guard([this](Answer answer) { on_answer(std::move(answer)); }));
}

void LeaderClient::on_answer(Answer answer) {
  if (!sent_ || answer.id != sent_->request) return;
  const bool lost = answer.error && answer.error->code == ErrorCode::outcome_unknown;
  if (answer.refused || (lost && calls_.at(sent_->call).command.operation == Operation::load)) {
    return sent_.reset();
  }
  finish(sent_->call, answer.error ? Result<Answer>(*answer.error) : std::move(answer));
}

void LeaderClient::on_peer_closed(const Endpoint& endpoint) {
  if (sent_ && sent_->to.address.endpoint == endpoint)
    fail_as_unknown("the connection to it ended");
}

void LeaderClient::fail_as_unknown(std::string_view why) {
  on_answer({.id = sent_->request,
             .error = fail(ErrorCode::outcome_unknown,
                           "the metadata quorum's leader, broker {}, had not answered when {}",
                           sent_->to.address.broker, why)});
}

void LeaderClient::expire(std::int64_t call) {
  const bool may_act =
      sent_ && sent_->call == call && calls_.at(call).command.operation != Operation::load;
  finish(call, fail(may_act ? ErrorCode::outcome_unknown : ErrorCode::store_unavailable,
                    "the metadata quorum did not answer within {} s",
                    MetadataStore::operation_deadline / 1s));
}

void LeaderClient::refuse_waiting(const Error& error) {
  while (!calls_.empty() && (!sent_ || sent_->call != calls_.rbegin()->first)) {
    finish(calls_.upper_bound(sent_ ? sent_->call : 0)->first, error);
  }
}

void LeaderClient::finish(std::int64_t call, Result<Answer> outcome) {
  if (sent_ && sent_->call == call) sent_.reset();
  auto ended = calls_.extract(call);
  if (ended.mapped().command.operation == Operation::claim) --claims_;
  loop_.post(
      lifetime_.guard([done = std::move(ended.mapped().done),
                       outcome = std::move(outcome)]() mutable { done(std::move(outcome)); }));
  send_next_.schedule();
}

}  // namespace regent::quorum
