#include "admin/backend/polling.h"

#include <doctest/doctest.h>

namespace regent {
namespace {

/// Gives the answers in turn, and then the last one for ever.
struct ScriptedAttempts {
  std::vector<Result<bool>> answers;
  std::size_t calls = 0;

  Status poll(Polling polling) {
    polling.interval = 1ms;
    polling.waiting_for = "the move";
    return poll_until(real_clock(), polling,
                      [this] { return answers[std::min(calls++, answers.size() - 1)]; });
  }
};

TEST_CASE("polling rides out a lost broker and a change of controller") {
  ScriptedAttempts attempts{
      {false, Error{ErrorCode::unreachable}, Error{ErrorCode::no_controller}, true}};
  CHECK(attempts.poll({}).ok());
  CHECK(attempts.calls == 4);
}

TEST_CASE("polling ends at an error that will not pass") {
  ScriptedAttempts attempts{{false, Error{ErrorCode::unknown_topic}, true}};
  CHECK(attempts.poll({}).error().code == ErrorCode::unknown_topic);
}

TEST_CASE("polling tells running out of time from losing the cluster") {
  CHECK(ScriptedAttempts{{true}}.poll({.timeout = 0ms}).ok());
  const Error late = ScriptedAttempts{{false}}.poll({.timeout = 5ms}).error();
  CHECK(late.code == ErrorCode::timed_out);
  CHECK(late.message == "timed out waiting for the move");

  ScriptedAttempts gone{{Error{ErrorCode::unreachable}}};
  CHECK(gone.poll({.timeout = 5ms}).error().code == ErrorCode::unreachable);
  CHECK(gone.poll({.outage = 5ms}).error().code == ErrorCode::unreachable);
}

}  // namespace
}  // namespace regent
