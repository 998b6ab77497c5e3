#include <poll.h>

#include <fstream>
#include <future>
#include <sstream>

#include "cluster/store/commit_directory.h"
#include "cluster/store/open_store.h"
#include "cluster/store/store_rules.h"
#include "tests/unit/store/store_site.h"

namespace regent::test {
namespace {

namespace fs = std::filesystem;

/// Backends called directly, so that a test decides when each of them runs.
struct Embedded {
  Result<std::unique_ptr<StoreBackend>> try_open() { return open_embedded(path, {1, ++opened}); }
  std::unique_ptr<StoreBackend> open() { return *try_open(); }

  static Instant soon() { return std::chrono::steady_clock::now() + patience; }
  static SeatRule claim_by(int broker) {
    return [=](const Seat& seat) { return after_claim(seat, seat.epoch, {BrokerId{broker}}); };
  }
  static StoreContents contents_of(StoreBackend& store) {
    return *store.load([] {}, soon());
  }

  /// Takes the seat, then commits `count` times.
  static void take_over_and_write(StoreBackend& store, std::int64_t count, std::size_t size = 1) {
    const ControllerEpoch epoch = store.change_seat(claim_by(9), soon())->epoch;
    for (std::int64_t index = 0; index < count; ++index) {
      const std::string value = std::to_string(index) + std::string(size, '.');
      REQUIRE(
          store.commit(epoch, {{fmt::format("/regent/jobs/{}", index % 3), value}}, soon()).ok());
    }
  }

  fs::path commit_file(int number) const {
    return path / "commits" / fmt::format("{:020}", number);
  }
  std::int64_t files_in(const char* name) const {
    return std::distance(fs::directory_iterator(path / name), {});
  }
  static void replace_in(const fs::path& file, std::string_view old, std::string_view text) {
    std::string bytes = (std::stringstream() << std::ifstream(file).rdbuf()).str();
    std::ofstream(file) << bytes.replace(bytes.find(old), old.size(), text);
  }

  ScratchFolder folder;
  fs::path path = folder.path() / "deep" / "metadata";
  std::uint64_t opened = 0;
};

TEST_CASE_FIXTURE(Embedded, "brokers that start together create one store") {
  for (int round = 0; round < 10; ++round) {
    const fs::path shared = path / std::to_string(round);
    std::vector<std::future<Result<CommitDirectory>>> starts;
    for (std::uint64_t broker = 1; broker <= 4; ++broker) {
      starts.push_back(
          std::async(std::launch::async, CommitDirectory::open, shared, UuidBits{1, broker}));
    }
    for (auto& start : starts) {
      const auto directory = start.get();
      REQUIRE_MESSAGE(directory.ok(), directory.error().message);
      CHECK(directory->check_identity().ok());
    }
  }
}

TEST_CASE_FIXTURE(Embedded, "a commit notifies the other brokers without their polling") {
  const auto watcher = open();
  pollfd news{watcher->change_event().number(), POLLIN};
  CHECK(::poll(&news, 1, 0) == 0);
  take_over_and_write(*open(), 0);
  CHECK(::poll(&news, 1, 0) == 1);
}

TEST_CASE_FIXTURE(Embedded, "snapshots bound the directory, and a sleeper catches up from them") {
  const auto sleeper = open();
  const fs::path abandoned = path / "drafts" / "of-a-crashed-broker";
  std::ofstream(abandoned) << "half";
  fs::last_write_time(abandoned, fs::file_time_type::clock::now() - 1h);
  SUBCASE("many commits") {
    take_over_and_write(*open(), 2 * commits_per_snapshot + 5);
    CHECK(files_in("commits") == commits_after_snapshot + 6);
  }
  SUBCASE("large commits") {
    take_over_and_write(*open(), 45, 400'000);
    CHECK(files_in("commits") < 40);
  }
  CHECK(files_in("snapshots") == 1);
  CHECK(files_in("drafts") == 0);
  REQUIRE(sleeper->refresh(soon()).ok());
  CHECK(sleeper->seat() == open()->seat());
  CHECK(contents_of(*sleeper).size() == 3);
  CHECK(contents_of(*sleeper) == contents_of(*open()));
}

TEST_CASE_FIXTURE(Embedded, "a writer frozen until its number is free again misleads nobody") {
  const auto frozen = open();
  const auto sleeper = open();
  // The rule runs between reading the newest commit and linking the next.
  const auto outcome = frozen->change_seat(
      [&](const Seat& seat) {
        take_over_and_write(*open(), commits_per_snapshot);
        return claim_by(1)(seat);
      },
      soon());
  CHECK(verdict(outcome) == "outcome_unknown");
  REQUIRE(fs::exists(commit_file(1)));

  for (StoreBackend* store : {frozen.get(), sleeper.get()}) {
    REQUIRE(store->refresh(soon()).ok());
    CHECK(store->seat()->holder->broker == BrokerId{9});
    CHECK(contents_of(*store) == contents_of(*open()));
  }
}

TEST_CASE_FIXTURE(Embedded, "a load lets challenges be answered between its files") {
  const auto store = open();
  take_over_and_write(*store, 5);
  const StoreContents expected = contents_of(*store);
  const SeatRule challenge = [](const Seat& seat) { return after_challenge(seat, seat.epoch); };
  const auto loaded =
      store->load([&] { CHECK(store->change_seat(challenge, soon()).ok()); }, soon());
  CHECK(*loaded == expected);
  CHECK(store->seat()->challenged == 6);
}

TEST_CASE_FIXTURE(Embedded, "a damaged store is refused at startup, naming the file") {
  take_over_and_write(*open(), 3);
  std::string code = "corrupt";
  std::string words = commit_file(2);
  SUBCASE("a changed byte") { replace_in(commit_file(2), "0.\n", "1.\n"); }
  SUBCASE("a file cut short") { fs::resize_file(commit_file(2), 40); }
  SUBCASE("an empty file") { fs::resize_file(commit_file(2), 0); }
  SUBCASE("a renamed file") {
    fs::copy_file(commit_file(3), commit_file(2), fs::copy_options::overwrite_existing);
  }
  SUBCASE("a gap") {
    fs::remove(commit_file(2));
    words = "commit 2 is missing";
  }
  SUBCASE("no identity") {
    fs::remove(path / "identity");
    words = "identity is missing";
  }
  SUBCASE("a newer format") {
    replace_in(commit_file(2), "regent-metadata 1", "regent-metadata 2");
    code = "newer_format";
    words += ": it has format version 2";
  }
  const auto refused = try_open();
  REQUIRE(verdict(refused) == code);
  CHECK_MESSAGE(mentions(refused.error().message, words), refused.error().message);
}

TEST_CASE_FIXTURE(Embedded, "a newer format that appears while running makes the store unusable") {
  AsioRuntime runtime;
  Member member(runtime, {.metadata_dir = path}, 1);
  std::ofstream(path / "next") << "regent-metadata 7 whatever\n";
  fs::rename(path / "next", commit_file(1));
  member.await([&] { return member.unusable.has_value(); });
  CHECK(member.unusable->code == ErrorCode::newer_format);
  CHECK(verdict(member.claim(0)) == "store_unavailable");
}

TEST_CASE_FIXTURE(Embedded, "a directory with other files in it is left alone") {
  fs::create_directories(path);
  std::ofstream(path / "meta.properties") << "version=1\n";
  const auto refused = try_open();
  REQUIRE(verdict(refused) == "invalid_config");
  CHECK(mentions(refused.error().message, "meta.properties"));
  CHECK(files_in(".") == 1);
}

TEST_CASE_FIXTURE(Embedded, "a directory that is not the one opened is never written to") {
  const auto store = open();
  take_over_and_write(*store, 1);
  std::string words;
  SUBCASE("gone") {
    fs::remove_all(path);
    words = "has gone";
  }
  SUBCASE("made anew by a broker that started since") {
    fs::remove_all(path);
    open();
    words = "replaced by another cluster's";
  }
  SUBCASE("an older copy") {
    fs::remove(commit_file(2));
    words = "commit 2 is missing";
  }
  SUBCASE("unwritable") {
    fs::remove(path / "drafts");
    words = "cannot write in";
  }
  const bool existed = fs::exists(path);
  for (const Status& refused : {store->commit(ControllerEpoch{1}, {{"/cluster/id", "x"}}, soon()),
                                store->refresh(soon())}) {
    REQUIRE(verdict(refused) == "store_unavailable");
    CHECK_MESSAGE(mentions(refused.error().message, words), refused.error().message);
  }
  CHECK(fs::exists(path) == existed);
  CHECK_FALSE(fs::exists(commit_file(3)));
}

TEST_CASE_FIXTURE(Embedded, "a directory in format 1 opens whole") {
  fs::create_directories(path);
  fs::copy("tests/unit/store/format-1", path, fs::copy_options::recursive);
  const auto store = open();
  CHECK(store->seat() == Seat{ControllerEpoch{2}, SeatHolder{BrokerId{3}, {"h", 9094}}, 1, 0});
  CHECK(contents_of(*store) == StoreContents{{"/cluster/id", "\"c\""}, {"/regent/jobs/2", "{\n}"}});
  take_over_and_write(*store, 1);
}

}  // namespace
}  // namespace regent::test
