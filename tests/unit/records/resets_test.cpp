#include <doctest/doctest.h>

#include "admin/input/offset_files.h"
#include "admin/records/offset_reset.h"
#include "cli/framework/units.h"

namespace regent {
namespace {

TEST_CASE("a reset counts only offsets that the log still has") {
  using Kind = ResetTarget::Kind;
  const auto cost = [](Kind kind, Offset committed) {
    const OffsetChange change = *decide_reset({"t", 0}, {kind}, committed, {100, 200});
    return fmt::format("to {}, skips {}, replays {}", change.to, *change.skipped(),
                       *change.replayed());
  };
  CHECK(cost(Kind::earliest, 40) == "to 100, skips 0, replays 0");
  CHECK(cost(Kind::latest, 40) == "to 200, skips 100, replays 0");
  CHECK(cost(Kind::earliest, 250) == "to 100, skips 0, replays 100");
  CHECK(cost(Kind::current, 250) == "to 250, skips 0, replays 0");
}

TEST_CASE("a reset file reads back what was written") {
  ResetFile file;
  file.offsets["plain"][{"a-topic-with-a-rather-long-name", 3}] = 9'000'000'000;
  file.offsets[" odd, \"\"quoted\"\nname"][{"t", 0}] = 0;
  CHECK((parse_reset_file({"f", file.to_csv()})->offsets == file.offsets));
  const auto loose = parse_reset_file({"f", "\n t , 1, \"5\" \n\n"});
  CHECK(loose->to_csv() == "t,1,5\n");
}

TEST_CASE("a reset file reads the same however it was saved") {
  for (const char* text :
       {"topic,partition,offset\norders,0.0,1200.0,\norders,1.0,7.0,\n,,\n",
        "\nWarn: Partition 1 from topic orders is empty.\norders,0,1200\norders,1,7\n",
        "[2025-01-31 09:14:02,120] WARN New offset (9) is higher\norders,0,1200\norders,1,7",
        "orders;0;1200\norders;1;7\n", "orders,0,\"1,200\"\norders,1,7\n",
        "sep=;\norders;0,00;1.200,00\norders;1,00;7,00\n",
        "orders\t0\t1\u00a0200\t\norders\t1\t7\t\n", "orders:0:1200\norders:1:7\n",
        ",Offset,Topic,Partition,Notes\n0,\"1,200.00\",orders,0,why\n1,7,orders,1\n",
        "# as of Monday\norders,0,1200,,\norders,1,7,,\n"}) {
    const Result<ResetFile> file = parse_reset_file({"f", text});
    if (!file) FAIL(file.error().message);
    CHECK(file->to_csv() == "orders,0,1200\norders,1,7\n");
  }
  CHECK(parse_reset_file({"f", "a;b;c;d,t,0,\"1,200,000\""})->to_csv() == "a;b;c;d,t,0,1200000\n");
}

TEST_CASE("a wrong offsets file is refused at the place") {
  const std::pair<std::string, std::string> cases[] = {
      {"\n", "f lists no offsets"},
      {"topic,partition,offset", "f lists no offsets"},
      {"t,x,1", "f:1:3: expected a partition number"},
      {"topic,partition,current-offset,new-offset\nt,0,1,2",
       "f:1:32: a second column gives the offset"},
      {"topic,partition,offset,target\nt,0,1,2", "f:1:24: there is no use for the numbers"},
      {"t;0;1,23457E+11", "f:1:5: expected an offset"},
      {"t;0;1.000", "f:1:5: expected an offset"},
      {"t;0;0.500", "f:1:5: expected an offset"},
      {"t,0,1.5", "f:1:5: expected an offset"},
      {"t,0,1\nt,1,1,200", "f:2:1: expected topic,partition,offset"},
      {"\nError: Assignments can only be reset", "f:2:1: expected topic,partition,offset"},
      {"t,0,-1", "f:1:5: expected an offset"},
      {"t,0,", "f:1:5: expected an offset"},
      {"t,0,1\ng,t,1,1", "f:2:1: expected topic,partition,offset"},
      {"g,t,0,1\n,t,1,1", "f:2:1: expected group,topic,partition,offset"},
      {"t,0,1\nt,0,2", "f:2:3: partition t-0 is listed twice"},
      {"\"t,0,1", "f:1:1: this quote is never closed"},
      {"\"t\"x,0,1", "f:1:4: expected a comma"}};
  for (const auto& each : cases) {
    const Result<ResetFile> file = parse_reset_file({"f", each.first});
    REQUIRE_MESSAGE(!file.ok(), each.first);
    CHECK_MESSAGE(file.error().message.starts_with(each.second), file.error().message);
  }
  for (const std::string offset : {"-2", "1.5", "null", "[]"}) {
    const std::string text =
        R"({"partitions":[{"topic":"t","partition":0,"offset":)" + offset + "}]}";
    CHECK_MESSAGE(!parse_deletion_file({"f", text}).ok(), offset);
  }
}

TEST_CASE("times and periods are read in Kafka's forms") {
  for (const char* text :
       {"2025-01-31T09:00:00", "2025-01-31T09:00:00.000Z", "2025-01-31T10:00:00+01",
        "2025-01-31T03:30:00.000-05:30", "2025-01-31 10:00:00+0100", "2025-01-31T09:00",
        "2025-1-31T9:00:00.000", "2025-01-31 09:00:00,000 UTC"}) {
    CHECK_MESSAGE(to_string(parse_date_time(text).value()) == "2025-01-31T09:00:00.000Z", text);
  }
  CHECK(to_string(parse_date_time("2025-01-31").value()) == "2025-01-31T00:00:00.000Z");
  for (const char* text : {"2025-01", "2025-01-31T09", "01/02/2025", "2025-02-30T00:00:00",
                           "2025-01-31T25:00:00", "now"}) {
    CHECK_MESSAGE(!parse_date_time(text), text);
  }
  CHECK((parse_period("P1DT2H3M4.5S") == 26h + 3min + 4500ms));
  CHECK((parse_period("1h30m") == 90min));
  // A month, a bare number and a negative period would each be misread.
  for (const char* text : {"P1M", "P", "PT", "30", "-PT1H"})
    CHECK_MESSAGE(!parse_period(text), text);
}

}  // namespace
}  // namespace regent
