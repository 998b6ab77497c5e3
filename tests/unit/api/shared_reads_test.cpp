#include "admin/server/shared_reads.h"

#include <doctest/doctest.h>

#include <array>
#include <future>

namespace regent {
namespace {

/// A read that stays under way until it is let go.
class HeldRead {
 public:
  HeldRead(SharedReads<int>& reads, const std::string& key, Duration max_age)
      : answer_(std::async(std::launch::async, [this, &reads, key, max_age] {
          return reads.get(key, max_age, [this]() -> Result<int> {
            begun_.set_value();
            let_go_.get_future().wait();
            return 1;
          });
        })) {
    begun_future_.wait();
  }

  int finish() {
    let_go_.set_value();
    return **answer_.get();
  }

 private:
  std::promise<void> begun_;
  std::future<void> begun_future_ = begun_.get_future();
  std::promise<void> let_go_;
  std::future<Result<SharedReads<int>::Shared>> answer_;
};

Result<int> read_two() { return 2; }

TEST_CASE("a read is shared only with those for whom it began late enough") {
  SharedReads<int> reads({.most_running = 2, .most_callers = 9, .longest_wait = 1h});
  HeldRead first(reads, "a", 1h);
  const auto ask = [&](Duration max_age) { return **reads.get("a", max_age, read_two); };
  auto lenient = std::async(std::launch::async, ask, 1h);
  CHECK(**reads.get("b", 1h, read_two) == 2);
  CHECK(first.finish() == 1);
  CHECK(lenient.get() == 1);
  CHECK(ask(0s) == 2);
}

TEST_CASE("an error is not kept for later callers") {
  SharedReads<int> reads({.most_running = 1, .most_callers = 1, .longest_wait = 1h});
  CHECK(!reads.get("a", 1h, []() -> Result<int> { return Error{ErrorCode::failed, "no"}; }));
  CHECK(**reads.get("a", 1h, read_two) == 2);
}

TEST_CASE("only the latest answers that somebody wanted kept are kept") {
  SharedReads<int> reads({.most_running = 1, .most_callers = 1, .longest_wait = 1h});
  const auto watch = [&](const char* key, Duration max_age) {
    return std::weak_ptr(*reads.get(key, max_age, read_two));
  };
  CHECK(watch("fresh", 0s).expired());
  const std::array kept{watch("a", 1h), watch("b", 1h), watch("c", 1h)};
  CHECK(kept[0].expired());
  CHECK(!kept[1].expired());
  CHECK(!kept[2].expired());
}

TEST_CASE("callers beyond a limit are refused, and leave no trace") {
  for (const SharedReadLimits limits : {SharedReadLimits{1, 9, 1ms}, SharedReadLimits{9, 1, 1h}}) {
    SharedReads<int> reads(limits);
    HeldRead running(reads, "a", 0s);
    CHECK(reads.get("b", 0s, read_two).error().code == ErrorCode::unreachable);
    running.finish();
    CHECK(**reads.get("b", 0s, read_two) == 2);
  }
}

}  // namespace
}  // namespace regent
