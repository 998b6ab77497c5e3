#include "cluster/quorum/participant.h"

#include "cluster/base/logging.h"

namespace regent::quorum {
namespace {

/// A write that has taken this long may have held up a heartbeat.
constexpr Duration slow_write = 100ms;
/// An idle leader measures again after a slow commit, so that health does not report it for ever.
constexpr Duration remeasure_after = 1s;

}  // namespace

Participant::Participant(EventLoop& loop, std::unique_ptr<Journal> journal,
                         JournalContents contents, const Settings& settings, Handlers handlers)
    : loop_(loop),
      handlers_(std::move(handlers)),
      contents_(std::move(contents)),
      self_{contents_.member, settings.self},
      writer_(loop, std::move(journal), contents_, [this] { on_disk_problem_changed(); }),
      consensus_(self_, contents_.log, host(settings)) {}

Consensus::Host Participant::host(const Settings& settings) {
  return {.apply =
              [this](LogTip at, ByteView bytes) {
                apply(at, bytes);
                return !unusable_;
              },
          .save = [this] { return encode(state_); },
          .restore = [this](ByteView bytes) { restore(bytes); },
          .can_reach = handlers_.can_reach,
          .random = [this] { return loop_.random(); },
          .election_timeout = settings.election_timeout,
          .bytes_between_snapshots = settings.bytes_between_snapshots};
}

bool Participant::is_serving() const {
  return consensus_.is_established() && !handing_over && !unusable_;
}

Presence Participant::presence() const {
  Presence own{.broker = self_.address.broker,
               .member = id(),
               .quorum = state_.quorum,
               .term = log().ballot.term,
               .role = consensus_.role(),
               .serving = is_serving(),
               .writing = writer_.writing_for() >= slow_write,
               .retired = retired,
               .problem = writer_.problem(),
               .log = log().tip(),
               .members = consensus_.members(),
               .applied = applied_,
               .seat = state_.seat};
  if (own.role != Role::leader) return own;
  own.latency = latency_;
  if (!proposals_.empty()) {
    const auto so_far = std::chrono::floor<Duration>(loop_.now() - proposals_.begin()->second.made);
    own.latency = std::max(latency_.value_or(0ms), so_far);
  }
  return own;
}

void Participant::act(const std::function<void(Consensus&)>& action) {
  if (unusable_ || !writer_.problem().empty()) return;
  action(consensus_);
  if (consensus_.has_halted()) {
    give_up(fail(ErrorCode::corrupt,
                 "the quorum's leader contradicts what this broker knows to be committed, so a "
                 "voter's journal has been replaced by an older copy"));
  }
  if (unusable_) return;
  if (consensus_.role() != Role::leader) abandon_proposals();

  Consensus::Effects effects = consensus_.take_effects();
  const auto messages = std::make_shared<decltype(effects.messages)>(std::move(effects.messages));
  if (!effects.updates.empty() || effects.log_shrank || !messages->empty()) {
    writer_.save(std::move(effects.updates), effects.log_shrank, [this, messages] {
      for (auto& [to, message] : *messages) {
        handlers_.send(to.address.endpoint, {state_.quorum, self_, to.id, std::move(message)});
      }
    });
  }
  handlers_.on_news();
}

void Participant::receive(Envelope envelope) {
  const bool foreign =
      !envelope.quorum.is_zero() && !state_.quorum.is_zero() && envelope.quorum != state_.quorum;
  if (foreign || envelope.to != id()) return;
  act([&](Consensus& consensus) {
    if (consensus.receive(envelope.from, std::move(envelope.message))) return;
    log_sparingly(fmt::format("dropped a message from broker {} that breaks the rules of Raft",
                              envelope.from.address.broker));
  });
}

void Participant::perform(Request request, Callback<Answer> reply) {
  if (!is_serving() || request.term != log().ballot.term) {
    return reply({.id = request.id, .refused = true});
  }
  // Once committed, a newer format would stop every voter of this version at each start, and an
  // unknown operation's writes would be fenced by no epoch.
  if (request.command.format > quorum_format || name_of(request.command.operation).empty()) {
    return reply({.id = request.id,
                  .error = fail(ErrorCode::store_unavailable,
                                "broker {} leads the metadata quorum, and runs a Regent that is "
                                "too old for this request",
                                self_.address.broker)});
  }
  act([&](Consensus& consensus) {
    proposals_[consensus.propose(encode(request.command))] = {request.id, std::move(reply),
                                                              loop_.now()};
  });
}

void Participant::found(std::vector<Member> voters) {
  const Bytes& imported = log().snapshot.data;
  Result<StoreState> state = imported.empty() ? StoreState{} : decode_state(imported);
  if (!state) return give_up(state.error());
  state->quorum = loop_.random_uuid();
  act([&](Consensus& consensus) { consensus.found(std::move(voters), encode(*state)); });
}

void Participant::tick(Duration elapsed) {
  writer_.tick(elapsed);
  act([&](Consensus& consensus) {
    consensus.tick(elapsed, !retired);
    const bool in_doubt =
        !latency_ || (latency_ >= slow_write && loop_.now() - measured_ >= remeasure_after);
    if (in_doubt && is_serving() && proposals_.empty()) {
      proposals_[consensus.propose({})] = {.made = loop_.now()};
    }
  });
}

void Participant::apply(LogTip at, ByteView bytes) {
  Result<Command> command = bytes.empty() ? Command{} : decode_command(bytes);
  if (!command) give_up(command.error());
  if (unusable_) return;
  const bool loads = command->operation == Operation::load;
  const Status outcome = state_.apply(std::move(*command));
  applied_ = at.index;

  const auto proposal = proposals_.extract(at);
  if (!proposal) return;
  measured_ = loop_.now();
  latency_ = std::chrono::floor<Duration>(measured_ - proposal.mapped().made);
  if (!proposal.mapped().reply) return;
  proposal.mapped().reply({.id = proposal.mapped().request,
                           .error = outcome ? std::nullopt : std::optional(outcome.error()),
                           .applied = applied_,
                           .seat = state_.seat,
                           .contents = loads ? state_.contents : StoreContents{}});
}

void Participant::restore(ByteView bytes) {
  Result<StoreState> state = decode_state(bytes);
  if (!state) return give_up(state.error());
  state_ = std::move(*state);
  applied_ = log().snapshot.index;
}

void Participant::abandon_proposals() {
  latency_.reset();
  for (const auto& [at, proposal] : std::exchange(proposals_, {})) {
    if (!proposal.reply) continue;
    proposal.reply(
        {.id = proposal.request,
         .error = fail(ErrorCode::outcome_unknown,
                       "broker {} lost the lead of the metadata quorum before a majority "
                       "had confirmed the change",
                       self_.address.broker)});
  }
}

void Participant::on_disk_problem_changed() {
  if (!writer_.problem().empty() && consensus_.role() != Role::follower) {
    consensus_.restart();
    abandon_proposals();
  }
  handlers_.on_news();
}

void Participant::give_up(const Error& error) {
  if (!std::exchange(unusable_, true)) handlers_.on_unusable(error);
}

}  // namespace regent::quorum
