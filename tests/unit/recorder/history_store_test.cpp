#include "admin/serve/record/history_store.h"

#include <doctest/doctest.h>

#include <cstdlib>
#include <fstream>

#include "cluster/base/text.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

/// A store of ten events, whose details are their numbers, in a folder of its own.
struct StoreOnDisk {
  std::filesystem::path folder;
  HistoryStore::Contents found;
  std::unique_ptr<HistoryStore> store;
  int added = 0;

  StoreOnDisk() {
    std::string pattern = std::filesystem::temp_directory_path() / "regent-history-XXXXXX";
    REQUIRE(::mkdtemp(pattern.data()) != nullptr);
    folder = pattern;
    reopen();
  }
  StoreOnDisk(const StoreOnDisk&) = delete;
  StoreOnDisk& operator=(const StoreOnDisk&) = delete;
  ~StoreOnDisk() {
    store.reset();
    std::filesystem::remove_all(folder);
  }

  void reopen() {
    store.reset();
    found = {};
    store = *HistoryStore::open(folder, found, 10);
  }
  /// Adds an event together with a memory whose time is the event's number.
  void add(int count = 1) {
    for (int left = count; left > 0; --left) {
      const ClusterMemory memory{.seen_at = WallTime(++added * 1s)};
      store->add({{.time = *memory.seen_at, .detail = std::to_string(added)}}, &memory);
      store->wait_until_saved(60s);
    }
  }
  std::string listed() const {
    std::vector<std::string> words;
    for (const HistoryEvent& event : store->events({}, 100)) {
      words.push_back(event.kind == EventKind::gap ? "gap" : event.detail);
    }
    return join(words, " ");
  }
  std::filesystem::path file_from(int sequence) const {
    return folder / fmt::format("history-{:020}.jsonl", sequence);
  }
};

TEST_CASE("a history cut anywhere in its last write is whole again, once") {
  StoreOnDisk disk;
  disk.add();
  const auto before = std::filesystem::file_size(disk.file_from(1));
  disk.add();
  disk.store.reset();
  const std::string whole = *read_saved_text(disk.file_from(1));
  for (std::size_t size = before; size <= whole.size(); size += 13) {
    std::ofstream(disk.file_from(1)) << whole.substr(0, size);
    disk.reopen();
    CHECK(disk.listed() == "1 2");
    CHECK(disk.found.memory.seen_at == WallTime(2s));
    disk.store.reset();
    CHECK(*read_saved_text(disk.file_from(1)) == whole);
  }
}

TEST_CASE("the oldest events go, and a gap says so") {
  StoreOnDisk disk;
  disk.add(31);
  disk.reopen();
  CHECK(disk.listed() == "gap 22 23 24 25 26 27 28 29 30 31");
  CHECK(!std::filesystem::exists(disk.file_from(19)));
  CHECK(disk.store->events({}, 2).front().detail == "30");
  CHECK(disk.store->events({.topic = "t"}, 100).at(0).reason == Reason::history_dropped);
}

TEST_CASE("damage costs only what it touches") {
  StoreOnDisk disk;
  disk.add(5);
  disk.store.reset();
  std::ofstream(disk.file_from(3)) << "{\"format\":1}\n{\"sequence\":3,\"ev\n";
  std::fstream(disk.folder / "memory").seekp(20) << "rot";
  disk.reopen();
  CHECK(!disk.found.memory.seen_at);
  disk.add();
  disk.reopen();
  CHECK(disk.listed() == "1 2 gap 5 6");
}

TEST_CASE("a newer format is refused and left alone") {
  StoreOnDisk disk;
  disk.add();
  disk.store.reset();
  SUBCASE("in the history") { std::ofstream(disk.file_from(9)) << "{\"format\":2}\n"; }
  SUBCASE("in the memory") { std::fstream(disk.folder / "memory").seekp(11) << '\2'; }
  CHECK(HistoryStore::open(disk.folder, disk.found).error().code == ErrorCode::newer_format);
  CHECK(std::filesystem::exists(disk.folder / "memory"));
}

TEST_CASE("a full disk loses nothing while the process lives") {
  StoreOnDisk disk;
  disk.add(2);
  std::filesystem::create_symlink("/dev/full", disk.file_from(3));
  disk.add(3);
  CHECK(disk.store->problem().starts_with("cannot write"));
  CHECK(disk.listed() == "1 2 3 4 5");
  std::filesystem::remove(disk.file_from(3));
  disk.reopen();
  CHECK(disk.listed() == "1 2 3 4 5");
  CHECK(disk.store->problem().empty());
}

TEST_CASE("the time of the last look and the trend outlast a restart") {
  StoreOnDisk disk;
  disk.add();
  disk.store->note_watched_until(WallTime(1h));
  disk.store->save_trend({{.time = WallTime(1h), .offline = 3}});
  disk.reopen();
  CHECK(disk.found.memory.seen_at == WallTime(1h));
  CHECK(disk.found.trend.at(0).offline == 3);
}

}  // namespace
}  // namespace regent
