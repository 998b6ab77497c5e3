#include <doctest/doctest.h>

#include <atomic>
#include <csignal>
#include <future>
#include <thread>

#include "cluster/net/asio_runtime.h"
#include "tests/unit/net/loopback.h"

namespace regent::test {
namespace {

TEST_CASE("tasks run in the order they were posted, never inside the call") {
  AsioRuntime runtime;
  std::string order;
  runtime.loop().post([&] {
    runtime.loop().post([&] { order += 'c'; });
    std::thread([&] { runtime.loop().post([&] { order += 'd'; }); }).join();
    runtime.loop().post([&] { runtime.stop(); });
    order += 'a';
  });
  runtime.loop().post([&] { order += 'b'; });
  CHECK(order.empty());
  runtime.run();
  CHECK(order == "abcd");
}

TEST_CASE("a timer waits its delay, and can be cancelled when already due") {
  AsioRuntime runtime;
  EventLoop& loop = runtime.loop();
  std::string order;
  Timer second;
  Timer first = loop.after(0ms, [&] {
    second.reset();
    first.reset();
    order += "first ";
  });
  second = loop.after(0ms, [&] { order += "second "; });
  const Timer never = loop.after(Duration::max(), [&] { order += "never "; });
  const Instant start = loop.now();
  const Timer last = loop.after(30ms, [&] { runtime.stop(); });
  runtime.run();
  CHECK(order == "first ");
  CHECK(loop.now() - start >= 30ms);
}

TEST_CASE("stalled offloaded work holds up neither the loop nor other work") {
  AsioRuntime runtime;
  std::promise<void> release;
  int finished = 0;
  const auto count = [&, loop_thread = std::this_thread::get_id()] {
    CHECK(std::this_thread::get_id() == loop_thread);
    ++finished;
  };
  runtime.loop().offload([stall = release.get_future().share()] { stall.wait(); }, count);
  for (int task = 0; task < 100; ++task) runtime.loop().offload([] {}, count);
  CHECK(runtime.run_until([&] { return finished == 100; }, patience));
  release.set_value();
  CHECK(runtime.run_until([&] { return finished == 101; }, patience));
}

TEST_CASE("a runtime that is destroyed finishes offloaded work but runs no more tasks") {
  std::atomic<int> worked = 0;
  bool ran = false;
  {
    AsioRuntime runtime;
    for (int task = 0; task < 50; ++task)
      runtime.loop().offload([&] { ++worked; }, [&] { ran = true; });
  }
  CHECK(worked == 50);
  CHECK_FALSE(ran);
}

TEST_CASE("stop works from another thread, and before run") {
  AsioRuntime runtime;
  runtime.stop();
  runtime.run();
  bool ran_again = false;
  std::thread stopper;
  runtime.loop().post([&] {
    ran_again = true;
    stopper = std::thread([&] { runtime.stop(); });
  });
  runtime.run();
  stopper.join();
  CHECK(ran_again);
}

TEST_CASE("each signal reaches the loop") {
  AsioRuntime runtime;
  std::vector<int> received;
  runtime.on_signals({SIGUSR1, SIGUSR2}, [&](int signal) { received.push_back(signal); });
  for (const int signal : {SIGUSR1, SIGUSR2, SIGUSR1}) {
    const std::size_t before = received.size();
    REQUIRE(std::raise(signal) == 0);
    REQUIRE(runtime.run_until([&] { return received.size() > before; }, patience));
    CHECK(received.back() == signal);
  }
}

}  // namespace
}  // namespace regent::test
