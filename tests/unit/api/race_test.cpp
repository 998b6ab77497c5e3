#include "admin/http/race.h"

#include <doctest/doctest.h>

#include <atomic>

namespace regent {
namespace {

/// Trials go by the address: one that is not named here refuses the connection.
Result<std::size_t> race_of(const std::vector<std::string>& addresses) {
  const auto trial = [&](std::size_t at, const Deadline& /*deadline*/) -> Result<AnswerRank> {
    if (addresses[at] == "ready") return AnswerRank::full;
    if (addresses[at] == "cut-off") return AnswerRank::partial;
    if (addresses[at] == "new") return AnswerRank::least;
    if (addresses[at] == "locked") return Error{ErrorCode::not_authorized, "wrong password"};
    return Error{ErrorCode::unreachable, "connection refused"};
  };
  return race_addresses(addresses, 1min, trial);
}

TEST_CASE("the best answer wins a race, wherever it stands") {
  CHECK(*race_of({"dead", "new", "ready"}) == 2U);
  CHECK(*race_of({"new", "cut-off", "dead"}) == 1U);
  CHECK(*race_of({"locked", "new"}) == 1U);
}

TEST_CASE("a race that nobody wins names a refusal, or else all that was tried") {
  const Error refused = race_of({"dead", "locked"}).error();
  CHECK(refused.code == ErrorCode::not_authorized);
  CHECK(refused.message == "locked: wrong password");
  const Error silence = race_of({"a", "b"}).error();
  CHECK(silence.code == ErrorCode::unreachable);
  CHECK(silence.message ==
        "no broker could be reached; tried a (connection refused), b (connection refused)");
}

TEST_CASE("a frozen address is given up once another has won") {
  std::atomic<bool> cut_short = false;
  const auto trial = [&](std::size_t at, const Deadline& deadline) -> Result<AnswerRank> {
    if (at == 1) return AnswerRank::full;
    cut_short = deadline.interrupt->wait(1min);
    return Error{ErrorCode::unreachable, "no answer"};
  };
  CHECK(*race_addresses({"frozen", "ready"}, 1min, trial) == 1U);
  CHECK(cut_short.load());
}

}  // namespace
}  // namespace regent
