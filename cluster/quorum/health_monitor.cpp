#include "cluster/quorum/health_monitor.h"

#include "cluster/base/logging.h"
#include "cluster/base/text.h"

namespace regent::quorum {
namespace {

/// A store that has just started gets this long before it reports the quorum as unreachable.
constexpr Duration first_contact = 1s;

std::string lacking_majority(const QuorumStatus& status) {
  std::vector<std::string> absent;
  for (const VoterStatus& voter : status.voters) {
    const std::string_view why = voter.state == VoterState::unreachable    ? "does not answer"
                                 : voter.state == VoterState::disk_failing ? "cannot write"
                                 : voter.state == VoterState::wiped        ? "has lost its disk"
                                                                           : "";
    if (!why.empty()) absent.push_back(fmt::format("broker {} {}", voter.broker, why));
  }
  return fmt::format("it needs {} of its {} voters, but {}", status.majority(),
                     status.counted().size(), join(absent, " and "));
}

}  // namespace

HealthMonitor::HealthMonitor(EventLoop& loop, const QuorumView& view,
                             const std::vector<VoterAddress>& configured, Duration report_interval)
    : loop_(loop), view_(view), report_interval_(report_interval) {
  BrokerList ids;
  for (const VoterAddress& voter : configured) ids.push_back(voter.broker);
  health_ = {
      .kind = "quorum", .location = "voters " + to_string(ids), .problem = "not connected yet"};
}

void HealthMonitor::tick(Duration elapsed) {
  awake_ += elapsed;
  leaderless_ += elapsed;
}

std::string HealthMonitor::find_problem(const std::optional<Error>& obstacle) const {
  if (obstacle) return obstacle->message;
  if (view_.status().spare() < 0) return lacking_majority(view_.status());
  // An election is not an outage while a majority answers, because calls wait for its result.
  if (has_been_led_ && leaderless_ < MetadataStore::operation_deadline) return {};
  return "a majority of the voters answers, but they have elected no leader";
}

void HealthMonitor::review(const std::optional<Error>& obstacle) {
  const auto& leader = view_.leader();
  if (leader && leader->serving && (has_been_led_ || leader->latency)) {
    has_been_led_ = true;
    leaderless_ = 0ms;
    if (std::exchange(logged_term_, leader->term) != leader->term) {
      log_info("broker {} leads the metadata quorum, in term {}", leader->address.broker,
               leader->term);
    }
  }
  // An outage lasts until a leader is elected, not just until a majority is back.
  if (view_.status().spare() < 0) leaderless_ = MetadataStore::operation_deadline;

  health_.quorum = view_.status();
  health_.location = "voters " + to_string(view_.status().counted());
  health_.latency_ms = leader ? leader->latency : std::nullopt;
  if (const Duration overdue = view_.majority_silence() - report_interval_;
      overdue > report_interval_) {
    health_.latency_ms = std::max(health_.latency_ms.value_or(0ms), overdue);
  }

  std::string problem = find_problem(obstacle);
  health_.reachable = problem.empty();
  if (health_.reachable) {
    if (std::exchange(health_.unreachable_since, std::nullopt))
      log_info("the metadata quorum works");
  } else if (has_been_led_ || awake_ >= first_contact) {
    if (!health_.unreachable_since || problem != health_.problem) {
      log_warning("the metadata quorum is unavailable: {}", problem);
    }
    if (!health_.unreachable_since) health_.unreachable_since = loop_.wall_time();
  }
  health_.problem = std::move(problem);
}

}  // namespace regent::quorum
