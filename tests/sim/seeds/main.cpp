// simulate SEED          replays one run, printing all that happens
// simulate FIRST LAST    runs each seed in the range, printing those that fail

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>

#include "cluster/base/text.h"
#include "tests/sim/seeds/run.h"

namespace regent::sim {
namespace {

// Formatted ahead, since a signal handler may only write.
std::array<char, 128> last_words{};
std::size_t last_words_size = 0;

void say_last_words() {
  [[maybe_unused]] const auto written = ::write(STDOUT_FILENO, last_words.data(), last_words_size);
}

void die_of(int signal) {
  say_last_words();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// A run takes a fraction of a second, so one that takes this long is looping without end.
constexpr unsigned longest_run_seconds = 120;

std::optional<RunTotals> run_seed(std::int64_t seed, bool trace) {
  last_words_size =
      fmt::format_to_n(last_words.data(), last_words.size(),
                       "seed {0} crashed or hung; replay it with: simulate {0}\n", seed)
          .size;
  ::alarm(longest_run_seconds);
  RunPlan plan = plan_run(seed);
  plan.cluster.trace = trace;
  if (trace) fmt::print("seed {}: {}\n", seed, describe(plan));
  try {
    return run(plan);
  } catch (const std::exception& failure) {
    fmt::print("seed {} failed: {}\n", seed, failure.what());
    return std::nullopt;
  }
}

int run_seeds(std::int64_t first, std::int64_t last, bool trace) {
  RunTotals sum;
  std::int64_t failures = 0;
  for (std::int64_t seed = first; seed <= last; ++seed) {
    const std::optional<RunTotals> totals = run_seed(seed, trace);
    if (!totals) {
      ++failures;
      continue;
    }
    if (seed == first && !trace && run_seed(seed, false) != totals) {
      fmt::print("seed {} failed: a second run of it went differently\n", seed);
      ++failures;
    }
    sum.steps += totals->steps;
    sum.faults += totals->faults;
    sum.admin_changes += totals->admin_changes;
    sum.acknowledged_batches += totals->acknowledged_batches;
  }
  fmt::print(
      "{} of {} failed. Those that passed had {} steps, {} faults, {} admin requests accepted and "
      "{} batches acknowledged.\n",
      failures, counted(last - first + 1, "seed"), sum.steps, sum.faults, sum.admin_changes,
      sum.acknowledged_batches);
  if (failures > 0 && !trace) fmt::print("Replay one with: simulate SEED\n");
  return failures > 0 ? 1 : 0;
}

}  // namespace
}  // namespace regent::sim

int main(int argc, char** argv) {
  using namespace regent;
  const auto first = argc == 2 || argc == 3 ? parse_integer(argv[1]) : std::nullopt;
  const auto last = argc == 3 ? parse_integer(argv[2]) : first;
  if (!first || !last || *last < *first) {
    fmt::print(stderr, "Usage: simulate SEED, or simulate FIRST LAST\n");
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  // A failed REGENT_CHECK aborts, so this covers it too.
  for (const int signal : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGALRM})
    std::signal(signal, sim::die_of);
  return sim::run_seeds(*first, *last, argc == 2);
}
