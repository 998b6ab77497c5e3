// Times a metadata store: bench_store embedded NEW_DIRECTORY, or bench_store zookeeper CONNECT.

#include <algorithm>
#include <cstdlib>
#include <ctime>

#include "cluster/net/asio_runtime.h"
#include "cluster/store/open_store.h"

namespace regent {
namespace {

constexpr int partitions = 20'000;
constexpr int partitions_per_commit = 500;
/// About as long as a partition's state.
constexpr std::size_t value_size = 300;
constexpr ControllerEpoch epoch{1};

void insist(const auto& outcome) {
  if (outcome) return;
  fmt::print(stderr, "{}\n", outcome.error().message);
  std::_Exit(1);
}

class StoreBench {
 public:
  explicit StoreBench(const BrokerConfig& config) {
    for (auto* store : {&holder_, &rival_}) {
      auto opened = open_store(config, runtime_.loop());
      insist(opened);
      *store = *std::move(opened);
    }
    holder_->start({.on_seat = [this](const Seat& seat) { seat_ = seat; }});
    rival_->start({});
    await([this] { return holder_->health().reachable && rival_->health().reachable; });
    // Fenced unless the store is new, so a cluster's metadata is never written over.
    call([this](auto done) { holder_->claim(ControllerEpoch{0}, {}, done); });
  }

  void run() {
    measure("commit of one partition", 200, [this] { commit(0, 1); });
    measure("challenge, until the holder has heard", 200, [this] {
      const std::int64_t before = seat_.challenged;
      call([this](auto done) { rival_->challenge(epoch, done); });
      await([&] { return seat_.challenged > before; });
    });
    int first = 0;
    measure("commit of 500 new partitions", partitions / partitions_per_commit, [&] {
      commit(std::exchange(first, first + partitions_per_commit), partitions_per_commit);
    });
    measure("load of 20,000 partitions", 5,
            [this] { call([this](auto done) { rival_->load(done); }); });

    const std::clock_t before = std::clock();
    const Timer end = runtime_.loop().after(10s, [this] { runtime_.stop(); });
    runtime_.run();
    const double seconds = static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
    fmt::print("idle: {:.3f}% of a core for each broker\n", seconds / 10 / 2 * 100);
  }

 private:
  void await(const std::function<bool()>& condition) {
    if (runtime_.run_until(condition, 60s)) return;
    insist(Status(fail(ErrorCode::timed_out, "timed out: {}", holder_->health().problem)));
  }

  void call(const auto& start) {
    bool done = false;
    start([&](const auto& outcome) {
      insist(outcome);
      done = true;
    });
    await([&] { return done; });
  }

  void commit(int first, int count) {
    std::vector<StoreWrite> writes;
    for (int index = first; index < first + count; ++index) {
      writes.push_back({fmt::format("/brokers/topics/t{}/partitions/{}/state", index / 100, index),
                        std::string(value_size, 'x')});
    }
    call([&](auto done) { holder_->commit(epoch, writes, done); });
  }

  void measure(std::string_view name, int runs, const Task& task) {
    std::vector<double> times;
    for (int run = 0; run < runs; ++run) {
      const Instant start = runtime_.loop().now();
      task();
      const std::chrono::duration<double, std::milli> taken = runtime_.loop().now() - start;
      times.push_back(taken.count());
    }
    std::ranges::sort(times);
    fmt::print("{}: median {:.1f} ms, longest {:.1f} ms\n", name, times[runs / 2], times.back());
  }

  AsioRuntime runtime_;
  std::unique_ptr<MetadataStore> holder_;
  std::unique_ptr<MetadataStore> rival_;
  Seat seat_;
};

}  // namespace
}  // namespace regent

int main(int count, char** words) {
  const std::string_view kind = count == 3 ? words[1] : "";
  if (kind != "embedded" && kind != "zookeeper") {
    fmt::print(stderr,
               "usage: bench_store embedded NEW_DIRECTORY | zookeeper HOST:PORT/NEW_PATH\n");
    return 2;
  }
  regent::BrokerConfig config;
  (kind == "embedded" ? config.metadata_dir : config.zookeeper_connect) = words[2];
  regent::StoreBench(config).run();
}
