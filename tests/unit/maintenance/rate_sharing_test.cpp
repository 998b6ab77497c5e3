// Two runs of Regent that share one broker's throttle rate, in every order of their steps.

#include "admin/backend/kafka/rate_sharing.h"

#include <doctest/doctest.h>

#include <array>

namespace regent {
namespace {

enum class Step { claim, start, renew, finish, release, unlist, over };

struct RateRun {
  std::string wanted;
  Step next = Step::claim;
  std::optional<NotedRate> note;

  bool is_listed() const { return next > Step::claim && next < Step::over; }
  bool is_running() const { return next > Step::start && next <= Step::finish; }
};

struct SharedBroker {
  std::optional<std::string> rate;
  std::array<RateRun, 2> runs;
  std::string story;

  SharedRate seen_by(int run) const {
    SharedRate seen{rate.has_value(), rate};
    const RateRun& other = runs[1 - run];
    if (other.is_listed()) seen.listed = {{"orders", 1 - run}};
    if (other.is_running()) seen.running = seen.listed;
    return seen;
  }

  void apply(int run, const RateDecision& decision) {
    runs[run].note = decision.note;
    if (decision.writes) rate = decision.value;
  }

  void claim(int run) {
    const RateRun& own = runs[run];
    apply(run, claim_rate(seen_by(run), own.note ? &*own.note : nullptr,
                          {BrokerId{1}, "rate", own.wanted}, own.is_listed()));
  }

  void release(int run) {
    if (runs[run].note)
      apply(run, release_rate(seen_by(run), *runs[run].note, runs[run].is_listed()));
  }

  void take_step(int run) {
    const Step step = runs[run].next;
    if (step == Step::claim || step == Step::renew) claim(run);
    if (step == Step::release) release(run);
    runs[run].next = static_cast<Step>(static_cast<int>(step) + 1);
    story += fmt::format(" {}{}={}", "ab"[run], static_cast<int>(step), rate.value_or("none"));
  }
};

/// While both copy, renewing their throttles in turn must settle on the lower rate and stay there.
void check_settles(SharedBroker broker) {
  for (const int run : {0, 1}) broker.claim(run);
  const std::string lower = std::min(broker.runs[0].wanted, broker.runs[1].wanted);
  for (const int run : {0, 1, 0, 1}) {
    CHECK_MESSAGE(broker.rate == lower, broker.story);
    broker.claim(run);
  }
}

/// `sweeps` bounds how often a server whose moves have ended looks again while the other runs.
void explore(SharedBroker broker, const std::optional<std::string>& standing, int sweeps,
             int& endings) {
  if (broker.runs[0].is_running() && broker.runs[1].is_running()) check_settles(broker);
  bool is_over = true;
  for (const int run : {0, 1}) {
    SharedBroker later = broker;
    if (broker.runs[run].next != Step::over) {
      is_over = false;
      // In the instant before a run's lists go, a rate that it has put back looks like its own.
      if (standing && later.runs[run].next == Step::claim &&
          later.runs[1 - run].next == Step::unlist) {
        continue;
      }
      later.take_step(run);
      const bool takes_off = broker.runs[run].next == Step::release && broker.rate && !later.rate;
      CHECK_MESSAGE(!(takes_off && later.runs[1 - run].is_running()), later.story);
      explore(later, standing, sweeps, endings);
    } else if (sweeps > 0 && broker.runs[run].note) {
      later.release(run);
      later.story += fmt::format(" {}-sweeps={}", "ab"[run], later.rate.value_or("none"));
      explore(later, standing, sweeps - 1, endings);
    }
  }
  if (!is_over) return;
  for (const int first : {0, 1}) {
    SharedBroker swept = broker;
    for (const int run : {first, 1 - first}) swept.release(run);
    CHECK_MESSAGE(swept.rate == standing, swept.story, " from ", standing.value_or("none"));
    CHECK_MESSAGE((!swept.runs[0].note && !swept.runs[1].note), swept.story);
  }
  ++endings;
}

TEST_CASE("two runs share a rate, and leave it as it was") {
  for (const auto& standing : {std::optional<std::string>(), std::optional<std::string>("70")}) {
    for (const char* second : {"10", "20"}) {
      int endings = 0;
      explore({standing, {RateRun{"10"}, RateRun{second}}}, standing, 1, endings);
      CHECK(endings > 900);
    }
  }
}

TEST_CASE("a standing rate beside lists that were left over is put back") {
  SharedBroker broker{"70", {RateRun{"10"}, RateRun{"", Step::release}}};
  broker.take_step(0);
  CHECK(broker.rate == "10");
  while (broker.runs[0].next != Step::over) broker.take_step(0);
  CHECK(broker.rate == "70");
}

TEST_CASE("a rate that was lowered for a while is given back to the moves that had it") {
  SharedBroker broker{std::nullopt, {RateRun{"20"}, RateRun{"10"}}};
  for (const int run : {0, 0, 1, 1, 1, 1}) broker.take_step(run);
  CHECK(broker.rate == "10");
  broker.take_step(1);
  CHECK(broker.rate == "20");
}

}  // namespace
}  // namespace regent
