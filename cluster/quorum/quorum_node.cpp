#include "cluster/quorum/quorum_node.h"

#include <algorithm>

#include "cluster/base/logging.h"

namespace regent::quorum {
namespace {

constexpr int least_ticks_per_timeout = 20;
constexpr Duration longest_tick = 50ms;
constexpr int ticks_per_report = 4;

/// A change to any other field can wait for the next periodic report.
bool needs_report(const PeerState& one, const PeerState& other) {
  const auto urgent_fields = [](const PeerState& it) {
    std::vector<VoterState> states;
    if (it.status)
      std::ranges::transform(it.status->voters, std::back_inserter(states), &VoterStatus::state);
    return std::tuple(it.quorum, it.term, it.role, it.serving, it.retired, it.problem, it.members,
                      it.seat, it.latency.has_value(), states);
  };
  return urgent_fields(one) != urgent_fields(other);
}

}  // namespace

QuorumNode::QuorumNode(EventLoop& loop, Parts parts)
    : loop_(loop),
      tick_interval_(
          std::min(parts.settings.election_timeout / least_ticks_per_timeout, longest_tick)),
      review_(loop, [this] { review(); }),
      peers_(loop, parts.network, std::move(parts.greeting), parts.settings.election_timeout,
             peer_handlers()),
      replica_(loop, std::move(parts.journal), std::move(parts.contents), parts.settings,
               replica_handlers()),
      view_(parts.configured, std::move(parts.offer), replica_, peers_),
      elections_(loop, replica_, view_, parts.settings.election_timeout),
      membership_(loop, replica_, view_, peers_),
      client_(loop, replica_, view_, peers_),
      monitor_(loop, view_, parts.configured, ticks_per_report * tick_interval_) {}

PeerConnections::Handlers QuorumNode::peer_handlers() {
  return {.on_change = [this] { review_.schedule(); },
          .on_closed =
              [this](const Endpoint& endpoint, bool refused) {
                client_.on_peer_closed(endpoint);
                if (refused) elections_.on_refused(endpoint);
              },
          .on_answer = [this](Answer answer) { client_.on_answer(std::move(answer)); },
          .on_envelope =
              [this](Envelope envelope) {
                // A broker that is being added knows no members yet, but must answer.
                peers_.want(envelope.from.address.endpoint);
                replica_.receive(std::move(envelope));
              },
          .on_request =
              [this](Request request, Callback<Answer> reply) {
                replica_.perform(std::move(request), std::move(reply));
              }};
}

RaftReplica::Handlers QuorumNode::replica_handlers() {
  return {.can_reach = [this](const Member& to) { return peers_.has_room(to.address.endpoint); },
          .send = [this](const Endpoint& to,
                         Envelope envelope) { peers_.send(to, std::move(envelope)); },
          .on_change = [this] { review_.schedule(); },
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
  client_.submit(std::move(command), std::move(done));
  if (health().unreachable_since)
    client_.refuse_waiting({ErrorCode::store_unavailable, health().problem});
  review_.schedule();
}

void QuorumNode::retire() {
  replica_.retired = true;
  review_.schedule();
}

bool QuorumNode::leads() const {
  return led_ && replica_.consensus().is_established() && !replica_.handing_over;
}

void QuorumNode::tick() {
  tick_timer_ = loop_.after(tick_interval_, [this] { tick(); });
  if (++ticks_ % ticks_per_report == 0) published_.reset();
  peers_.tick(tick_interval_);
  tolerate_slow_disks();
  replica_.tick(tick_interval_);
  monitor_.tick(tick_interval_);
  review_.schedule();
}

/// Raft's messages wait for the disk, and a slow sync is no reason for an election.
void QuorumNode::tolerate_slow_disks() {
  const bool own_are_held = view_.own().writing;
  for (const PeerState* heard : view_.all_states()) {
    const bool held = heard->writing || (own_are_held && view_.own().role == Role::leader);
    if (!held || heard->member == replica_.id() || !heard->problem.empty() ||
        heard->term != replica_.log().election.term) {
      continue;
    }
    replica_.with_consensus([&](Consensus& consensus) { consensus.count_as_heard(heard->member); });
  }
}

void QuorumNode::review() {
  view_.refresh();
  const std::optional<Error> obstacle = review_founding();
  elections_.review();
  membership_.review();
  monitor_.review(obstacle);
  if (health().unreachable_since)
    client_.refuse_waiting({ErrorCode::store_unavailable, health().problem});
  client_.review();
  publish_state();
  publish_seat();
}

std::optional<Error> QuorumNode::review_founding() {
  const PeerState& own = view_.own();
  if (view_.is_founded()) {
    if (own.offer.import && !std::exchange(import_passed_over_, true)) {
      log_warning(
          "the metadata imported on this broker is not used: another voter holds the quorum's");
    }
    return std::nullopt;
  }
  Result<QuorumView::Founding> founding = view_.plan_founding();
  if (!founding) return founding.error();
  if (founding->founder == own.broker && own.problem.empty()) {
    log_info("founding the metadata quorum{}",
             own.offer.import ? " with the imported metadata" : "");
    replica_.found(std::move(founding->voters));
  }
  return fail(ErrorCode::store_unavailable, "broker {} has yet to found it", founding->founder);
}

void QuorumNode::publish_state() {
  if (published_ && !needs_report(*published_, view_.own())) return;
  published_ = view_.own();
  peers_.publish(*published_);
}

void QuorumNode::publish_seat() {
  const auto& leader = view_.leader();
  // The first seat must come from a leader, since others may be stale. And the store promises to
  // answer a claim before it reports the seat that the claim made.
  if ((!seat_ && !(leader && leader->serving)) || client_.is_claiming()) return;
  const std::vector<const PeerState*> heard = view_.all_states();
  const PeerState& newest = **std::ranges::max_element(heard, {}, &PeerState::applied);
  if (newest.applied > seat_as_of_) {
    seat_as_of_ = newest.applied;
    if (std::exchange(seat_, newest.seat) != newest.seat) {
      loop_.post(lifetime_.guard([tell = handlers_.on_seat, seat = newest.seat] { tell(seat); }));
    }
  }
  const bool leading = view_.own().serving;
  if (std::exchange(led_, leading) != leading && leading && handlers_.on_elected) {
    loop_.post(lifetime_.guard(handlers_.on_elected));
  }
}

}  // namespace regent::quorum
