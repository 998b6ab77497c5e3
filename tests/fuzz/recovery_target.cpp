// A broker's start on a log directory with any contents (folder_image.h), and its work afterwards.
// It may refuse to start. Otherwise it must serve only sound batches without holes, and once any
// damage is cut off it must take a record and still have it after the next start.

#include "cluster/log/log_store.h"
#include "tests/fuzz/folder_image.h"
#include "tests/sim/world/sim_loop.h"

namespace regent::fuzz {
namespace {

constexpr PartitionKey imaged_key{{{1, 1}}, 0};
constexpr std::uint8_t repair_batches = 1;
constexpr std::uint8_t repair_checkpoints = 2;
constexpr std::uint8_t compact_unread = 4;  ///< Before any segment has been verified.

class ImagedBroker {
 public:
  Status start() {
    loop_ = std::make_unique<sim::SimLoop>(scheduler_);
    REGENT_ASSIGN(opened, LogStore::open(*loop_, disk, BrokerId{1}, {std::string(image_directory)},
                                         {[](const Error&) {}}));
    store = std::move(opened);
    log().set_options({.segment_bytes = 250, .index_interval_bytes = 50});
    log().set_handlers({[] {}, [] {}});
    return {};
  }
  void kill() {
    disk.crash_process();
    store.reset();
    loop_.reset();
  }
  Log& log() { return store->open_log(imaged_key, "orders"); }
  void settle() { scheduler_.run_for(1s); }

  Status until_ready(const std::function<Result<Readiness>()>& attempt) {
    for (int attempts = 0;; ++attempts, settle()) {
      REGENT_CHECK(attempts < 1000);
      REGENT_ASSIGN(readiness, attempt());
      if (readiness == Readiness::ready) return {};
    }
  }

  Status read_all() {
    for (Offset next = log().start_offset(); next < log().end_offset();) {
      Bytes out;
      REGENT_TRY(until_ready([&] { return log().read(next, log().end_offset(), 200, true, out); }));
      ByteView rest = out;
      REGENT_CHECK(!rest.empty());
      while (const auto batch = take_batch(rest)) {
        REGENT_CHECK(batch->checksum_matches());
        REGENT_CHECK(batch->base_offset() <= next && next < batch->end_offset());
        next = batch->end_offset();
      }
      REGENT_CHECK(rest.empty());
    }
    return {};
  }

  void compact() {
    log().set_high_watermark(log().end_offset());
    if (log().compact({.dirty_ratio = 0}, log().end_offset(), [] {})) settle();
  }

  sim::SimDisk disk{1};

 private:
  sim::Scheduler scheduler_{1};
  std::unique_ptr<sim::SimLoop> loop_;

 public:
  std::unique_ptr<LogStore> store;
};

Result<Appended> append_keyed(Log& log, int number, LeaderEpoch epoch, ProducerStamp producer) {
  Bytes batch = BatchBuilder(Codec::none, producer)
                    .add({.timestamp = number, .key = number % 3 == 0 ? "a" : "b", .value = "v"})
                    .build();
  return log.append_as_leader(batch, epoch);
}

void search_by_time(ImagedBroker& broker) {
  Log& log = broker.log();
  std::optional<TimedOffset> found;
  succeeded(broker.until_ready([&] { return log.find_time(4, log.end_offset(), found); }));
  succeeded(broker.until_ready([&] { return log.find_latest_time(log.end_offset(), found); }));
}

/// As a follower does.
void cut_off_damage(ImagedBroker& broker) {
  for (int cuts = 0; !succeeded(broker.read_all()) || broker.log().damaged_from(); ++cuts) {
    broker.settle();
    const std::optional<Offset> damage = broker.log().damaged_from();
    REGENT_CHECK(damage && cuts < 100);
    succeeded(broker.log().truncate(*damage, Keep::set_aside));
  }
}

bool run_recovery(ByteView input) {
  const std::uint8_t choice = take_choice(input);
  ImagedBroker broker;
  unpack_image(input, {(choice & repair_batches) != 0, (choice & repair_checkpoints) != 0},
               broker.disk);
  if (!succeeded(broker.start())) return false;
  if ((choice & compact_unread) != 0) broker.compact();
  search_by_time(broker);
  cut_off_damage(broker);
  broker.compact();
  cut_off_damage(broker);

  Log& log = broker.log();
  const LeaderEpoch epoch = log.last_epoch().value_or(LeaderEpoch{0});
  std::ignore = log.end_of_epoch(epoch);
  std::ignore = log.expired_below({.age = 1h, .bytes = 100});
  succeeded(append_keyed(log, 20, epoch, {.id = 7, .epoch = 0, .base_sequence = 8}));
  const Offset end = append_keyed(log, 21, epoch, {})->end_offset;
  REGENT_CHECK(broker.store->close().ok());
  broker.kill();
  REGENT_CHECK(broker.start().ok() && broker.log().end_offset() == end);
  return true;
}

std::vector<Bytes> recovery_seeds() {
  std::vector<Bytes> images;
  ImagedBroker broker;
  const auto restart = [&] {
    broker.settle();
    images.push_back(image_of(broker.disk));
    REGENT_CHECK(broker.store->close().ok());
    broker.kill();
    images.push_back(image_of(broker.disk));
    REGENT_CHECK(broker.start().ok());
  };
  REGENT_CHECK(broker.start().ok());
  for (int number = 0; number < 8; ++number) {
    const ProducerStamp producer{.id = 7, .epoch = 0, .base_sequence = number};
    REGENT_CHECK(append_keyed(broker.log(), number, LeaderEpoch{number / 3}, producer).ok());
    if (number == 1) restart();
  }
  restart();
  const Bytes first_segment = broker.disk.contents(offset_path(image_folder, 0, ".log"));
  images.push_back(
      fmt::format("{}\n@file {}\n{}", images.back(), swap_path("", 0, 3).substr(1), first_segment));
  broker.compact();
  restart();
  broker.log().set_high_watermark(8);
  REGENT_CHECK(broker.log().advance_start(4).ok());
  restart();

  std::vector<Bytes> seeds;
  for (const Bytes& image : images) {
    seeds.push_back(with_choice(0, image));
    seeds.push_back(with_choice(repair_batches | repair_checkpoints, image));
    seeds.push_back(with_choice(repair_batches | compact_unread, image));
  }
  return seeds;
}

}  // namespace

const Target recovery_target{run_recovery, recovery_seeds};

}  // namespace regent::fuzz
