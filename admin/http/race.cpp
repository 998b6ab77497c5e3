#include "admin/http/race.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "cluster/base/text.h"

namespace regent {
namespace {

/// A healthy broker answers well within this, so that usually only one is asked.
constexpr Duration head_start = 100ms;
/// Every address has been tried within this time, however many there are.
constexpr Duration all_asked_within = 500ms;
constexpr Duration wait_for_better = 300ms;

/// Reports a refusal or a wrong cluster if there was one, since that says more than a timeout.
Error nobody_answered(const std::vector<std::string>& addresses,
                      const std::vector<Error>& failures) {
  std::vector<std::string> tried;
  for (std::size_t at = 0; at < addresses.size(); ++at) {
    const Error& error = failures[at];
    if (error.code == ErrorCode::wrong_cluster || error.code == ErrorCode::unsupported ||
        error.code == ErrorCode::not_authorized || error.code == ErrorCode::invalid_config) {
      return fail(error.code, "{}: {}", addresses[at], error.message);
    }
    tried.push_back(fmt::format("{} ({})", addresses[at], error.message));
  }
  return fail(ErrorCode::unreachable, "no broker could be reached; tried {}", join_some(tried));
}

}  // namespace

Result<std::size_t> race_addresses(const std::vector<std::string>& addresses, Duration timeout,
                                   const AddressTrial& trial, const Interrupt* stop) {
  REGENT_CHECK(!addresses.empty());
  const Interrupt give_up;
  const Deadline deadline = Deadline::of(timeout, &give_up);
  std::mutex mutex;
  std::condition_variable changed;
  std::optional<AnswerRank> best;
  std::size_t winner = 0;
  std::vector<Error> failures(addresses.size());
  std::size_t ended = 0;
  const auto run = [&](std::size_t at) {
    const Result<AnswerRank> rank = trial(at, deadline);
    const std::lock_guard lock(mutex);
    if (!rank) {
      failures[at] = rank.error();
    } else if (!best || *rank > *best) {
      best = *rank;
      winner = at;
    }
    ++ended;
    changed.notify_all();
  };
  {
    const Duration stagger = std::min(head_start, all_asked_within / std::ssize(addresses));
    std::vector<std::jthread> runners;  // Joined after the lock is released.
    std::unique_lock lock(mutex);
    const auto settled = [&] { return best == AnswerRank::full || ended == runners.size(); };
    for (std::size_t at = 0; at < addresses.size() && best != AnswerRank::full; ++at) {
      runners.emplace_back(run, at);
      changed.wait_for(lock, stagger, settled);
    }
    // Every trial ends by the deadline.
    while (!changed.wait_for(lock, head_start, [&] { return best.has_value() || settled(); })) {
      if (stop != nullptr && stop->wait(0ms)) give_up.raise();
    }
    changed.wait_for(lock, wait_for_better, settled);
    give_up.raise();
  }
  if (!best) return nobody_answered(addresses, failures);
  return winner;
}

}  // namespace regent
