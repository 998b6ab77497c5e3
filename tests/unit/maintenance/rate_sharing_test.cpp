// Runs of Regent that share one broker's throttle rate, in every order of their steps.

#include "admin/backend/kafka/rate_sharing.h"

#include <doctest/doctest.h>

#include <algorithm>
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

/// Several runs on one broker, each of which states its rate once it has given way.
struct CrowdedBroker {
  struct Move {
    std::int64_t wanted = 0;
    bool is_listed = false;
    bool is_running = false;
    bool states_rate = false;
    std::optional<NotedRate> note;
  };
  std::optional<std::string> rate;
  std::array<Move, 4> moves{{{10}, {20}, {30}, {40}}};

  SharedRate seen_by(int run) const {
    SharedRate seen{rate.has_value(), rate};
    for (int other = 0; other < std::ssize(moves); ++other) {
      if (other == run || !moves[other].is_listed) continue;
      seen.listed.push_back({"orders", other});
      if (moves[other].is_running) seen.running.push_back({"orders", other});
      if (moves[other].states_rate) seen.stated[{"orders", other}] = moves[other].wanted;
    }
    return seen;
  }

  void claim(int run) {
    Move& own = moves[run];
    const NotedRate wanted{BrokerId{1}, "rate", std::to_string(own.wanted)};
    const RateDecision decision =
        claim_rate(seen_by(run), own.note ? &*own.note : nullptr, wanted, own.is_listed);
    own.note = decision.note;
    own.is_listed = own.is_running = true;
    own.states_rate = own.states_rate || own.note->yielded || own.note->value != wanted.value;
    if (decision.writes) rate = decision.value;
    check_none_is_too_fast();
  }

  void release(int run) {
    Move& own = moves[run];
    own.is_running = false;
    if (!own.note) return;
    const RateDecision decision = release_rate(seen_by(run), *own.note, own.is_listed);
    own.note = decision.note;
    own.is_listed = own.states_rate = false;
    if (decision.writes) rate = decision.value;
    check_none_is_too_fast();
  }

  std::optional<std::string> lowest_running() const {
    const auto first = std::ranges::find(moves, true, &Move::is_running);
    return first == moves.end() ? std::nullopt : std::optional(std::to_string(first->wanted));
  }

  void check_none_is_too_fast() const {
    if (const auto lowest = lowest_running()) CHECK((rate && *rate <= *lowest));
  }

  /// As runs do when another has begun or ended.
  void renew(const std::array<int, 4>& order) {
    for (const int run : order) {
      if (moves[run].is_running) claim(run);
    }
    if (lowest_running()) CHECK(rate == lowest_running());
  }
};

void in_every_order(const auto& visit) {
  std::array order{0, 1, 2, 3};
  do visit(order);
  while (std::ranges::next_permutation(order).found);
}

TEST_CASE("when a run ends, the others come to the lowest of their rates, and leave none") {
  for (const auto& standing : {std::optional<std::string>(), std::optional<std::string>("70")}) {
    in_every_order([&](const auto& starts) {
      in_every_order([&](const auto& ends) {
        in_every_order([&](const auto& renewals) {
          CrowdedBroker broker{standing};
          for (const int run : starts) {
            broker.claim(run);
            broker.renew(renewals);
          }
          for (const int run : ends) {
            broker.release(run);
            broker.renew(renewals);
          }
          // The run that displaced a standing rate puts it back when it next looks.
          if (standing) broker.release(starts.front());
          CHECK(broker.rate == standing);
        });
      });
    });
  }
}

TEST_CASE("commands that have exited get their rates in turn, and the last --verify leaves none") {
  CrowdedBroker broker;
  for (const int run : {1, 0, 3, 2}) broker.claim(run);
  for (const int run : {0, 1, 2, 3}) {
    CHECK(broker.rate == broker.lowest_running());
    broker.release(run);
  }
  CHECK_FALSE(broker.rate);
}

}  // namespace
}  // namespace regent
