#include "cluster/quorum/quorum_node.h"

#include <algorithm>

#include "cluster/base/logging.h"
#include "cluster/quorum/founding.h"

namespace regent::quorum {
namespace {

constexpr int least_ticks_per_timeout = 20;
constexpr Duration longest_tick = 50ms;
constexpr int ticks_per_beat = 4;

/// The rest can wait for the next beat.
bool differs_in_what_matters(const Presence& one, const Presence& other) {
  const auto essence = [](const Presence& it) {
    std::vector<VoterState> states;
    if (it.status)
      std::ranges::transform(it.status->voters, std::back_inserter(states), &VoterStatus::state);
    return std::tuple(it.quorum, it.term, it.role, it.serving, it.retired, it.problem, it.members,
                      it.seat, it.latency.has_value(), states);
  };
  return essence(one) != essence(other);
}

}  // namespace

QuorumNode::QuorumNode(EventLoop& loop, Parts parts)
    : loop_(loop),
      configured_(std::move(parts.configured)),
      tick_interval_(
          std::min(parts.settings.election_timeout / least_ticks_per_timeout, longest_tick)),
      review_(loop, [this] { review(); }),
      links_(loop, parts.network, std::move(parts.greeting), parts.settings.election_timeout,
             link_handlers()),
      participant_(loop, std::move(parts.journal), std::move(parts.contents), parts.settings,
                   participant_handlers()),
      outlook_(configured_, std::move(parts.offer), participant_, links_),
      elections_(loop, participant_, outlook_, parts.settings.election_timeout),
      steward_(loop, participant_, outlook_, links_),
      calls_(loop, participant_, outlook_, links_),
      watch_(loop, outlook_, configured_, ticks_per_beat * tick_interval_) {}

Links::Handlers QuorumNode::link_handlers() {
  return {.on_news = [this] { review_.schedule(); },
          .on_closed =
              [this](const Endpoint& endpoint, bool refused) {
                calls_.on_link_closed(endpoint);
                if (refused) elections_.on_refused(endpoint);
              },
          .on_answer = [this](Answer answer) { calls_.on_answer(std::move(answer)); },
          .on_envelope =
              [this](Envelope envelope) {
                // A broker that is being added knows no members yet, but must answer.
                links_.want(envelope.from.address.endpoint);
                participant_.receive(std::move(envelope));
              },
          .on_request =
              [this](Request request, Callback<Answer> reply) {
                participant_.perform(std::move(request), std::move(reply));
              }};
}

Participant::Handlers QuorumNode::participant_handlers() {
  return {.can_reach = [this](const Member& to) { return links_.has_room(to.address.endpoint); },
          .send = [this](const Endpoint& to,
                         Envelope envelope) { links_.send(to, std::move(envelope)); },
          .on_news = [this] { review_.schedule(); },
          .on_unusable =
              [this](const Error& error) {
                loop_.post(lifetime_.guard([this, error] {
                  if (const auto tell = handlers_.on_unusable) tell(error);
                }));
              }};
}

void QuorumNode::start(MetadataStore::Handlers handlers) {
  handlers_ = std::move(handlers);
  tick_timer_ = loop_.after(tick_interval_, [this] { tick(); });
  review();
}

void QuorumNode::submit(Command command, Callback<Result<Answer>> done) {
  calls_.submit(std::move(command), std::move(done));
  if (health().unreachable_since)
    calls_.refuse_waiting({ErrorCode::store_unavailable, health().problem});
  review_.schedule();
}

void QuorumNode::retire() {
  participant_.retired = true;
  review_.schedule();
}

bool QuorumNode::leads() const {
  return led_ && participant_.consensus().is_established() && !participant_.handing_over;
}

void QuorumNode::tick() {
  tick_timer_ = loop_.after(tick_interval_, [this] { tick(); });
  if (++ticks_ % ticks_per_beat == 0) published_.reset();
  links_.tick(tick_interval_);
  excuse_writers();
  participant_.tick(tick_interval_);
  watch_.tick(tick_interval_);
  review_.schedule();
}

/// Raft's messages wait for the disk, and a slow sync is no reason for an election.
void QuorumNode::excuse_writers() {
  const bool own_are_held = outlook_.own().writing;
  for (const Presence* heard : outlook_.all_presences()) {
    const bool held = heard->writing || (own_are_held && outlook_.own().role == Role::leader);
    if (!held || heard->member == participant_.id() || !heard->problem.empty() ||
        heard->term != participant_.log().ballot.term) {
      continue;
    }
    participant_.act([&](Consensus& consensus) { consensus.count_as_heard(heard->member); });
  }
}

void QuorumNode::review() {
  outlook_.refresh();
  const std::optional<Error> obstacle = review_founding();
  elections_.review();
  steward_.review();
  watch_.review(obstacle);
  if (health().unreachable_since)
    calls_.refuse_waiting({ErrorCode::store_unavailable, health().problem});
  calls_.review();
  publish_presence();
  publish_seat();
}

std::optional<Error> QuorumNode::review_founding() {
  const Presence& own = outlook_.own();
  if (outlook_.is_founded()) {
    if (own.offer.import && !std::exchange(import_passed_over_, true)) {
      log_warning(
          "the metadata imported on this broker is not used: another voter holds the quorum's");
    }
    return std::nullopt;
  }
  Result<Founding> founding = plan_founding(
      configured_, [this](const VoterAddress& voter) { return outlook_.presence_of(voter); });
  if (!founding) return founding.error();
  if (founding->founder == own.broker && own.problem.empty()) {
    log_info("founding the metadata quorum{}",
             own.offer.import ? " with the imported metadata" : "");
    participant_.found(std::move(founding->voters));
  }
  return fail(ErrorCode::store_unavailable, "broker {} has yet to found it", founding->founder);
}

void QuorumNode::publish_presence() {
  if (published_ && !differs_in_what_matters(*published_, outlook_.own())) return;
  published_ = outlook_.own();
  links_.publish(*published_);
}

void QuorumNode::publish_seat() {
  const auto& leader = outlook_.leader();
  // The first is a leader's, which is current. And a claim is answered before its seat is seen.
  if ((!seat_ && !(leader && leader->serving)) || calls_.is_claiming()) return;
  const std::vector<const Presence*> heard = outlook_.all_presences();
  const Presence& newest = **std::ranges::max_element(heard, {}, &Presence::applied);
  if (newest.applied > seat_as_of_) {
    seat_as_of_ = newest.applied;
    if (std::exchange(seat_, newest.seat) != newest.seat) {
      loop_.post(lifetime_.guard([tell = handlers_.on_seat, seat = newest.seat] { tell(seat); }));
    }
  }
  const bool leading = outlook_.own().serving;
  if (std::exchange(led_, leading) != leading && leading && handlers_.on_elected) {
    loop_.post(lifetime_.guard(handlers_.on_elected));
  }
}

}  // namespace regent::quorum
