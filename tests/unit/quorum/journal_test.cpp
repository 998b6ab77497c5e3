#include "cluster/quorum/journal.h"

#include <doctest/doctest.h>

#include "cluster/log/disk/files.h"
#include "cluster/log/disk/posix_disk.h"
#include "cluster/quorum/stopped_quorum.h"
#include "cluster/wire/packed.h"
#include "tests/sim/world/sim_disk.h"

namespace regent::quorum {
namespace {

constexpr const char* journal_folder = "/data/regent-quorum";
constexpr const char* journal_path = "/data/regent-quorum/journal";

struct JournalRig {
  explicit JournalRig(std::uint64_t seed = 1) : disk(seed) {
    journal = *Journal::open(disk, journal_folder);
    REQUIRE(journal->rewrite(expected).ok());
  }

  /// Every fifth step makes a snapshot and rewrites; every third replaces the last entry.
  Status step(int number) {
    RaftLog& log = expected.log;
    const Term term = number + 1;
    const Index first = log.last_index() + (number % 3 == 2 && !log.entries.empty() ? 0 : 1);
    const std::vector<LogUpdate> updates{Ballot{term, MemberId{number}},
                                         Suffix{first, {{term, false, Bytes(700 + number, 'x')}}}};
    for (const LogUpdate& update : updates) REQUIRE(log.apply(update));
    if (number % 5 != 4) return journal->append(updates);
    REQUIRE(log.apply(Snapshot{log.last_index(), term, {}, 1, "state"}));
    return journal->rewrite(expected);
  }

  Result<JournalContents> reopen() {
    journal.reset();
    journal = *Journal::open(disk, journal_folder);
    REGENT_ASSIGN(found, journal->read());
    REGENT_TRY(journal->recover());
    return *found;
  }

  sim::SimDisk disk;
  JournalContents expected{BrokerId{2}, MemberId{77}};
  std::unique_ptr<Journal> journal;
};

TEST_CASE(
    "a crash at any moment keeps every acknowledged write, and the last whole or not at all") {
  for (int seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    JournalRig rig(seed);
    for (int crash = 0, number = 0; crash < 3; ++crash) {
      rig.disk.halt_after(seed % 41);
      Bytes acknowledged = wire::packed(rig.expected);
      while (rig.step(number++).ok()) acknowledged = wire::packed(rig.expected);
      rig.journal.reset();
      seed % 4 == 0 ? rig.disk.crash_process() : rig.disk.lose_power();

      const Result<JournalContents> found = rig.reopen();
      REQUIRE_MESSAGE(found.ok(), found.error().message);
      REQUIRE((wire::packed(*found) == acknowledged ||
               wire::packed(*found) == wire::packed(rig.expected)));
      rig.expected = *found;
      // What a restart has read, it may acknowledge.
      rig.journal.reset();
      rig.disk.lose_power();
      REQUIRE(wire::packed(*rig.reopen()) == wire::packed(rig.expected));
    }
  }
}

TEST_CASE("damage to an acknowledged record is refused, even to the last, and so is a cut") {
  JournalRig rig;
  for (int number = 0; number < 2; ++number) REQUIRE(rig.step(number).ok());
  const auto last = static_cast<std::int64_t>(rig.disk.contents(journal_path).rfind('x'));
  SUBCASE("in the first record") { rig.disk.flip_byte(journal_path, 42); }
  SUBCASE("in the middle") { rig.disk.flip_byte(journal_path, last / 3); }
  SUBCASE("in the last record") { rig.disk.flip_byte(journal_path, last); }
  SUBCASE("cut") { rig.disk.cut_file(journal_path, last); }
  SUBCASE("emptied") { rig.disk.cut_file(journal_path, 0); }
  const Error error = rig.reopen().error();
  CHECK(error.code == ErrorCode::corrupt);
  CHECK(error.message.find(journal_path) != std::string::npos);
}

TEST_CASE("a journal in a newer format is refused, and left as it is") {
  JournalRig rig;
  REQUIRE(write_whole_file(rig.disk, journal_path, "regent-quorum 2\nanything").ok());
  CHECK(rig.reopen().error().code == ErrorCode::newer_format);
  CHECK(rig.disk.contents(journal_path) == "regent-quorum 2\nanything");
}

TEST_CASE("scenario 25: a full disk leaves the reserve to append to, and no room to rewrite") {
  JournalRig rig;
  rig.disk.set_capacity(rig.disk.used_bytes());
  for (int number = 0; number < 4; ++number) CHECK(rig.step(number).ok());
  CHECK(rig.journal->rewrite(rig.expected).error().code == ErrorCode::disk_full);
  CHECK(rig.disk.files().size() == 1);
  CHECK(rig.step(5).ok());
  CHECK(wire::packed(*rig.reopen()) == wire::packed(rig.expected));
}

TEST_CASE("scenario 26: after a failed sync only a rewrite is trusted") {
  JournalRig rig;
  rig.disk.fail_syncs(1);
  CHECK_FALSE(rig.step(0).ok());
  CHECK_FALSE(rig.step(1).ok());
  REQUIRE(rig.journal->rewrite(rig.expected).ok());
  rig.journal.reset();
  rig.disk.lose_power();
  CHECK(wire::packed(*rig.reopen()) == wire::packed(rig.expected));
}

TEST_CASE("a journal of format 1 still opens") {
  const Result<QuorumReading> reading =
      read_quorum(*make_posix_disk(), {"tests/unit/quorum/format-1"});
  REQUIRE_MESSAGE(reading.ok(), reading.error().message);
  CHECK(to_string(reading->voters) == "1,2,3,4");
  CHECK(to_string(reading->read) == "1");
  CHECK(raw(reading->epoch) == 2);
  CHECK(reading->contents.contains("/brokers/topics/orders/partitions/0/state"));
}

}  // namespace
}  // namespace regent::quorum
