// The fuzz targets on seeded mutations of their seeds. A broken property aborts.

#include <doctest/doctest.h>

#include "tests/fuzz/targets.h"
#include "tests/sim/world/random.h"

namespace regent::fuzz {
namespace {

void mutate(Bytes& input, const Bytes& other, sim::Random& random) {
  // The first byte stays, since it chooses the parser.
  const auto at = random.between<std::size_t>(1, input.size());
  const std::size_t length = random.pick({1, 1, 2, 4, 8, 40});
  switch (random.between(0, 4)) {
    case 0:
      input.replace(at, 1, 1, static_cast<char>(random.next()));
      break;
    case 1:
      input.replace(at, length, length, random.pick({'\x00', '\x7f', '\x80', '\xff', '9'}));
      break;
    case 2:
      input.erase(at, length);
      break;
    case 3:
      input.insert(at, other.substr(random.next() % other.size(), length));
      break;
    default:
      if (at < input.size()) input[at] = static_cast<char>(input[at] ^ 1 << random.between(0, 7));
  }
}

void run_mutations(const Target& target, int count) {
  const std::vector<Bytes> seeds = target.seeds();
  for (const Bytes& seed : seeds) CHECK_MESSAGE(target.run(seed), printable(seed));
  sim::Random random(1);
  int accepted = 0;
  for (int number = 0; number < count; ++number) {
    Bytes input = random.pick(seeds);
    for (int left = random.between(1, 3); left > 0; --left) {
      mutate(input, random.pick(seeds), random);
    }
    INFO(printable(input));
    if (target.run(input)) ++accepted;
  }
  // Otherwise the mutations would test only one side of the parser.
  CHECK_GT(accepted, count / 50);
  CHECK_LT(accepted, count - count / 50);
}

TEST_CASE("mutated wire messages") { run_mutations(wire_target, 30'000); }
TEST_CASE("mutated record batches") { run_mutations(batch_target, 5000); }
TEST_CASE("mutated log directories") { run_mutations(recovery_target, 1000); }
TEST_CASE("mutated plan, topics, election and snapshot files") { run_mutations(plan_target, 3000); }
TEST_CASE("mutated properties") { run_mutations(properties_target, 3000); }
TEST_CASE("mutated JKS stores") { run_mutations(jks_target, 20'000); }

}  // namespace
}  // namespace regent::fuzz
