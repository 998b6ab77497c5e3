// Random work on a log, with crashes, compared with a plain list of batches.

#include <algorithm>
#include <cstdlib>

#include "tests/unit/log/log_rig.h"

namespace regent {
namespace {

struct ModelBatch {
  Bytes bytes;
  BatchView view() const { return *BatchView::of(bytes); }
};

class LogModel {
 public:
  explicit LogModel(std::uint64_t seed) : random_(seed), rig_({}, seed) {
    rig_.options.segment_bytes = random_.pick({300, 1500, 6000});
    rig_.options.index_interval_bytes = random_.pick({0, 200, 4096});
    rig_.disk.set_cold_read_percent(random_.pick({0, 30}));
    run_ = rig_.store->identity().run;
  }

  LogRig& rig() { return rig_; }

  /// Does one random thing. False once the disk has halted.
  bool step() {
    const int choice = random_.between(0, 99);
    if (choice < 60) {
      append();
    } else if (choice < 67) {
      truncate();
    } else if (choice < 75) {
      rig_.log().sync([this] { synced_ = rig_.log().synced_offset(); });
    } else if (choice < 83) {
      rig_.scheduler.run_for(sim::Micros(random_.between(0, 5000)));
    } else if (choice < 86) {
      rig_.log().set_high_watermark(random_.between<Offset>(0, end()));
    } else if (choice < 89) {
      restart();
    } else {
      check_some_reads();
    }
    return !rig_.disk.halted();
  }

  /// Checks what is left, and goes on from there.
  void crash(bool power_cut) {
    power_cut ? rig_.cut_power() : rig_.kill();
    rig_.start();
    const Offset left = rig_.log().end_offset();
    if (!power_cut) REQUIRE(rig_.intact_since(run_));
    if (power_cut && !stopping_) REQUIRE(!rig_.intact_since(run_));
    const Offset promised = rig_.intact_since(run_) ? end() : synced_;
    REQUIRE(left >= std::min(promised, truncating_to_.value_or(promised)));
    if (appending_) batches_.push_back(*appending_);
    REQUIRE(left <= end());
    forget_from(left);
    appending_.reset();
    truncating_to_.reset();
    stopping_ = false;
    run_ = rig_.store->identity().run;
    check_everything();
  }

  void check_everything() {
    REQUIRE(rig_.log().end_offset() == end());
    REQUIRE(rig_.log().high_watermark() <= end());
    Bytes all;
    for (const ModelBatch& batch : batches_) {
      all += batch.bytes;
      REQUIRE(rig_.log().epoch_at(batch.view().base_offset()) == batch.view().epoch());
    }
    REQUIRE(value_of(rig_.read_to_end()) == all);
    REQUIRE(rig_.log().size_bytes() == std::ssize(all));
    for (std::int64_t producer = 0; producer < producers; ++producer) check_retries(producer);
  }

 private:
  static constexpr std::int64_t producers = 3;

  Offset end() const { return batches_.empty() ? 0 : batches_.back().view().end_offset(); }

  void forget_from(Offset offset) {
    while (end() > offset) batches_.pop_back();
    synced_ = std::min(synced_, end());
  }

  std::vector<ModelBatch> batches_by(std::int64_t producer) const {
    std::vector<ModelBatch> found;
    std::ranges::copy_if(batches_, std::back_inserter(found),
                         [&](const auto& batch) { return batch.view().producer().id == producer; });
    return found;
  }

  void append() {
    if (random_.percent(15)) ++epoch_;
    ProducerStamp stamp{random_.between<std::int64_t>(-1, producers - 1), 0, 0};
    for (const ModelBatch& batch : batches_by(stamp.id)) {
      stamp.base_sequence += batch.view().record_count();
    }
    BatchBuilder builder(random_.percent(10) ? Codec::lz4 : Codec::none, stamp);
    for (int count = random_.between(1, 4); count > 0; --count) {
      builder.add(Bytes(random_.between(0, 60), 'x') + std::to_string(random_.next()),
                  end() + random_.between(0, 20));
    }
    Bytes bytes = builder.build();
    stamp_batch(bytes, end(), LeaderEpoch{epoch_});
    appending_ = {bytes};
    const bool stored = random_.percent(50) ? rig_.try_append(bytes, epoch_).ok()
                                            : rig_.log().append_as_follower(bytes).ok();
    REQUIRE(stored != rig_.disk.halted());
    if (stored) batches_.push_back(*std::exchange(appending_, std::nullopt));
  }

  void truncate() {
    const Offset depth = random_.percent(80) ? std::min<Offset>(end(), 10) : end();
    const Offset offset = end() - random_.between<Offset>(0, depth);
    Bytes cut;
    truncating_to_ = end();
    for (const ModelBatch& batch : batches_) {
      if (batch.view().end_offset() <= offset) continue;
      cut += batch.bytes;
      truncating_to_ = std::min(*truncating_to_, batch.view().base_offset());
    }
    const Keep keep = random_.pick({Keep::nothing, Keep::set_aside});
    const auto aside = rig_.log().truncate(offset, keep);
    if (rig_.disk.halted()) return;
    require_ok(aside);
    if (keep == Keep::set_aside && !cut.empty()) REQUIRE(rig_.disk.contents((*aside)->path) == cut);
    forget_from(*std::exchange(truncating_to_, std::nullopt));
    ++epoch_;
  }

  /// Without crash(), so that the disk may halt in the middle of either half.
  void restart() {
    stopping_ = random_.percent(50);
    if (stopping_ && !rig_.store->close()) return;
    if (stopping_) synced_ = end();
    rig_.store.reset();
    if (!rig_.try_start()) return;
    stopping_ = false;
    REQUIRE(rig_.intact_since(run_));
    REQUIRE(rig_.log().end_offset() == end());
  }

  void check_retries(std::int64_t producer) {
    const std::vector<ModelBatch> sent = batches_by(producer);
    for (std::size_t index = 0; index < sent.size(); ++index) {
      const auto retry = rig_.try_append(sent[index].bytes, epoch_);
      REQUIRE(retry.ok() == (index + 5 >= sent.size()));
      if (retry) REQUIRE(retry->first_offset == sent[index].view().base_offset());
    }
  }

  void check_some_reads() {
    if (batches_.empty()) return;
    const Offset limit = random_.pick(batches_).view().end_offset();
    const Offset from = random_.between<Offset>(0, limit - 1);
    const std::size_t max_bytes = random_.between(0, 2000);
    Bytes expected;
    std::vector<std::int64_t> times;
    for (const ModelBatch& batch : batches_) {
      if (batch.view().end_offset() > limit) break;
      if (batch.view().end_offset() > from) expected += batch.bytes;
      require_ok(for_each_record(batch.view(),
                                 [&](const Record& record) { times.push_back(record.timestamp); }));
    }
    const auto read = rig_.read(from, limit, max_bytes);
    const std::int64_t time = random_.between<std::int64_t>(0, limit + 25);
    const auto first = rig_.try_find_time(time, limit);
    const auto latest = rig_.try_find_latest_time(limit);
    if (rig_.disk.halted()) return;
    require_ok(read);
    REQUIRE(!values_in(*read).empty());
    REQUIRE(expected.starts_with(*read));
    REQUIRE(read->size() <= std::max(max_bytes, BatchView::of(expected)->size()));
    const auto wanted = std::ranges::find_if(times, [&](std::int64_t t) { return t >= time; });
    REQUIRE(value_of(first).value_or(TimedOffset{limit}).offset == wanted - times.begin());
    REQUIRE(value_of(latest)->offset == std::ranges::max_element(times) - times.begin());
  }

  sim::Random random_;
  LogRig rig_;
  std::vector<ModelBatch> batches_;
  int epoch_ = 0;
  Offset synced_ = 0;
  RunId run_;
  // What was under way when the disk halted.
  std::optional<ModelBatch> appending_;
  std::optional<Offset> truncating_to_;
  bool stopping_ = false;
};

/// Set REGENT_LOG_SEED_FACTOR=50 for a long run.
std::uint64_t model_seeds(std::uint64_t usual) {
  const char* factor = std::getenv("REGENT_LOG_SEED_FACTOR");
  return factor == nullptr ? usual : usual * std::stoull(factor);
}

TEST_CASE("a log behaves as a list of batches through random work and crashes") {
  for (std::uint64_t seed = 0; seed < model_seeds(100); ++seed) {
    CAPTURE(seed);
    LogModel model(seed);
    sim::Random random(~seed);
    for (int life = 0; life < 8; ++life) {
      if (random.percent(70)) model.rig().disk.halt_after(random.between(0, 150));
      for (int steps = random.between(1, 60); steps > 0 && model.step();) --steps;
      model.crash(random.percent(50));
    }
  }
}

TEST_CASE("a log survives a crash at every step of its work") {
  for (std::uint64_t seed = 0; seed < model_seeds(4); ++seed) {
    bool halted = true;
    for (std::int64_t changes = 0; halted; ++changes) {
      CAPTURE(seed);
      CAPTURE(changes);
      for (const bool power_cut : {false, true}) {
        LogModel model(seed);
        model.rig().disk.halt_after(changes);
        for (int steps = 40; steps > 0 && model.step();) --steps;
        halted = model.rig().disk.halted();
        model.crash(power_cut);
      }
    }
  }
}

}  // namespace
}  // namespace regent
