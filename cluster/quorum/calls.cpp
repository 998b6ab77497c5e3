#include "cluster/quorum/calls.h"

namespace regent::quorum {

Calls::Calls(EventLoop& loop, Participant& participant, const Outlook& outlook, Links& links)
    : loop_(loop),
      participant_(participant),
      outlook_(outlook),
      links_(links),
      send_next_(loop, [this] { send_first(); }) {}

void Calls::submit(Command command, Callback<Result<Answer>> done) {
  const std::int64_t id = ++last_id_;
  if (command.operation == Operation::claim) ++claims_;
  calls_[id] = {std::move(command), std::move(done),
                loop_.after(MetadataStore::operation_deadline, [this, id] { expire(id); })};
  send_next_.schedule();
}

void Calls::review() {
  const auto& leader = outlook_.leader();
  if (sent_ && leader && leader->term > sent_->to.term) lose_track("another was elected");
  send_first();
}

void Calls::send_first() {
  const auto& leader = outlook_.leader();
  if (sent_ || calls_.empty() || !leader || !leader->serving) return;
  const bool local = leader->address.broker == outlook_.own().broker;
  if (!local && !links_.has_room(leader->address.endpoint)) return;
  sent_ = {calls_.begin()->first, ++last_id_, *leader};
  Request request{sent_->request, leader->term, calls_.begin()->second.command};
  if (!local) return links_.send(leader->address.endpoint, std::move(request));
  participant_.perform(std::move(request),
                       lifetime_.guard([this](Answer answer) { on_answer(std::move(answer)); }));
}

void Calls::on_answer(Answer answer) {
  if (!sent_ || answer.id != sent_->request) return;
  const bool lost = answer.error && answer.error->code == ErrorCode::outcome_unknown;
  if (answer.refused || (lost && calls_.at(sent_->call).command.operation == Operation::load)) {
    return sent_.reset();
  }
  finish(sent_->call, answer.error ? Result<Answer>(*answer.error) : std::move(answer));
}

void Calls::on_link_closed(const Endpoint& endpoint) {
  if (sent_ && sent_->to.address.endpoint == endpoint) lose_track("the connection to it ended");
}

void Calls::lose_track(std::string_view why) {
  on_answer({.id = sent_->request,
             .error = fail(ErrorCode::outcome_unknown,
                           "the metadata quorum's leader, broker {}, had not answered when {}",
                           sent_->to.address.broker, why)});
}

void Calls::expire(std::int64_t call) {
  const bool may_act =
      sent_ && sent_->call == call && calls_.at(call).command.operation != Operation::load;
  finish(call, fail(may_act ? ErrorCode::outcome_unknown : ErrorCode::store_unavailable,
                    "the metadata quorum did not answer within {} s",
                    MetadataStore::operation_deadline / 1s));
}

void Calls::refuse_waiting(const Error& error) {
  while (!calls_.empty() && (!sent_ || sent_->call != calls_.rbegin()->first)) {
    finish(calls_.upper_bound(sent_ ? sent_->call : 0)->first, error);
  }
}

void Calls::finish(std::int64_t call, Result<Answer> outcome) {
  if (sent_ && sent_->call == call) sent_.reset();
  auto ended = calls_.extract(call);
  if (ended.mapped().command.operation == Operation::claim) --claims_;
  loop_.post(
      lifetime_.guard([done = std::move(ended.mapped().done),
                       outcome = std::move(outcome)]() mutable { done(std::move(outcome)); }));
  send_next_.schedule();
}

}  // namespace regent::quorum
