#include "tests/unit/log/log_rig.h"

#include <algorithm>

namespace regent {

Bytes batch_of(int records, std::string_view prefix, std::int64_t timestamp,
               ProducerStamp producer) {
  BatchBuilder builder(Codec::none, producer);
  for (int index = 0; index < records; ++index) {
    builder.add(fmt::format("{}{}", prefix, index), timestamp);
  }
  return builder.build();
}

std::vector<std::string> values_in(ByteView batches) {
  std::vector<std::string> values;
  while (const auto batch = take_batch(batches)) {
    CHECK(batch->checksum_matches());
    require_ok(for_each_record(
        *batch, [&](const Record& record) { values.emplace_back(record.value.value_or("null")); }));
  }
  CHECK(batches.empty());
  return values;
}

LogRig::LogRig(LogOptions log_options, std::uint64_t seed)
    : scheduler(seed), disk(seed), options(log_options) {
  start();
}

Status LogRig::try_start() {
  loop = std::make_unique<sim::SimLoop>(scheduler);
  REGENT_ASSIGN(
      opened,
      LogStore::open(*loop, disk, broker, directories,
                     {.on_failure = [this](const Error& error) { failures.push_back(error); },
                      .move_rate = [this] { return move_rate; }}));
  store = std::move(opened);
  return {};
}

void LogRig::stop_cleanly() {
  require_ok(store->close());
  kill();
}

void LogRig::kill() {
  disk.crash_process();
  store.reset();
  loop.reset();
}

void LogRig::cut_power() {
  kill();
  disk.lose_power();
}

bool LogRig::intact_since(const RunId& run) const {
  return std::ranges::count(store->identity().intact_runs, run) > 0;
}

Log& LogRig::log(const PartitionKey& key, const std::string& topic) {
  Log& opened = store->open_log(key, topic);
  opened.set_options(options);
  opened.set_handlers({[this] { readable_ = true; }, [this] { ++damage_reports; }});
  return opened;
}

Result<Appended> LogRig::try_append(Bytes batch, int epoch) {
  return log().append_as_leader(batch, LeaderEpoch{epoch});
}

void LogRig::fill(int batches, std::size_t bytes, int epoch) {
  for (int index = 0; index < batches; ++index) {
    append(BatchBuilder().add(Bytes(bytes - 70, 'x'), log().end_offset()).build(), epoch);
  }
}

void LogRig::sync() {
  bool synced = false;
  log().sync([&] { synced = true; });
  REQUIRE(scheduler.run_until([&] { return synced; }, 10s));
}

Status LogRig::until_ready(const std::function<Result<Readiness>()>& attempt) {
  constexpr int most_attempts = 50;
  for (int count = 0; count < most_attempts; ++count) {
    readable_ = false;
    REGENT_ASSIGN(readiness, attempt());
    if (readiness == Readiness::ready) return {};
    if (!scheduler.run_until([&] { return readable_; }, 10s)) break;
  }
  return fail(ErrorCode::timed_out, "the log never became readable");
}

Result<Bytes> LogRig::read(Offset from, Offset limit, std::size_t max_bytes, bool at_least_one) {
  const ByteView before = "what the caller had written";
  Bytes out(before);
  const Status read =
      until_ready([&] { return log().read(from, limit, max_bytes, at_least_one, out); });
  REQUIRE(out.starts_with(before));
  if (read) return out.substr(before.size());
  REQUIRE(out.size() == before.size());
  return read.error();
}

Result<Bytes> LogRig::read_to_end(Offset from) {
  Bytes all;
  while (from < log().end_offset()) {
    REGENT_ASSIGN(bytes, read(from));
    REQUIRE(!bytes.empty());
    all += bytes;
    for (ByteView rest = bytes; const auto batch = take_batch(rest);) from = batch->end_offset();
  }
  return all;
}

Result<std::optional<TimedOffset>> LogRig::try_find_time(std::int64_t timestamp, Offset limit) {
  std::optional<TimedOffset> found;
  REGENT_TRY(until_ready([&] { return log().find_time(timestamp, limit, found); }));
  return found;
}

Result<std::optional<TimedOffset>> LogRig::try_find_latest_time(Offset limit) {
  std::optional<TimedOffset> found;
  REGENT_TRY(until_ready([&] { return log().find_latest_time(limit, found); }));
  return found;
}

std::vector<std::string> LogRig::files(std::string_view suffix) const {
  std::vector<std::string> paths = disk.files(suffix);
  std::erase_if(paths, [](const auto& path) { return !path.starts_with(orders_folder); });
  return paths;
}

std::vector<std::string> LogRig::set_aside_segments() const {
  std::vector<std::string> paths = disk.files(".log");
  std::erase_if(paths,
                [](const auto& path) { return !path.starts_with("/data/regent-set-aside"); });
  return paths;
}

}  // namespace regent
