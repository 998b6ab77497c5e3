#include "cli/framework/screen.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "cli/framework/format.h"

namespace regent {
namespace {

std::string fitted(std::string_view text, std::size_t width) { return lay_out(text, {width}); }

TEST_CASE("prose wraps under its number or label") {
  CHECK(fitted("  1. Restart broker 1: loses nothing\n", 22) ==
        "  1. Restart broker 1:\n     loses nothing\n");
  CHECK(fitted("NOTE  one two three four five\n", 19) == "NOTE  one two three\n      four five\n");
  CHECK(fitted("Go ahead? [y/N] ", 80) == "Go ahead? [y/N] ");
}

TEST_CASE("what is copied stays on one line") {
  const std::string command = "regent local down --dir 'a  b' --context prod";
  CHECK(fitted("    " + command + "\n", 20) == "    " + command + "\n");
  CHECK(fitted("To stop it all, run: " + command + "\n", 20) ==
        "To stop it all, run:\n  " + command + "\n");
  CHECK(fitted("see `regent unclean off` now\n", 10) == "see\n`regent unclean off`\nnow\n");
  for (const char* data : {"{\"a\": [1, 2, 3], \"b\": 4}\n", "Topic: t\tIsr: 1 2 3 4\n"}) {
    CHECK(fitted(data, 10) == data);
  }
  CHECK(fitted("  regent a --context p && regent b --context p\n", 30) ==
        "  regent a --context p &&\n  regent b --context p\n");
  CHECK(fitted("regent a --group 'x && y'\n", 10) == "regent a --group 'x && y'\n");
  const std::string steps = format_table({{"STEP", "COMMAND"}, {"1", "ssh a sudo restart it"}});
  CHECK(fitted(steps, 20) == "STEP  COMMAND\n1\n    ssh a sudo restart it\n");
}

TEST_CASE("a table that is too wide wraps, splits or continues") {
  const std::string why = "it missed its heartbeats for longer than allowed";
  CHECK(fitted(format_table({{"ID", "WHY"}, {"1", why}}), 34) ==
        "ID  WHY\n1   it missed its heartbeats for\n    longer than allowed\n");
  Rows rows{{"BROKER", "REPLICAS", "SIZE"}, {"1", "4", "1.0 GiB"}, {"2", "5", "2.0 GiB"}};
  CHECK(fitted(format_table(rows), 25) == format_table(rows));
  CHECK(
      fitted(format_table(rows), 24) ==
      "BROKER  REPLICAS\n1       4\n2       5\n\nBROKER  SIZE\n1       1.0 GiB\n2       2.0 GiB\n");
  CHECK(fitted("  -a      one\n  -b      two\n", 80) == "  -a      one\n  -b      two\n");
  CHECK(fitted(format_table({{"ID", "SIZE", ""}, {"1", "2", "too small"}}), 16) ==
        "ID  SIZE\n1   2\n    too small\n");
  rows[2][0] = "1";
  CHECK(fitted(format_table(rows), 20) ==
        "BROKER  REPLICAS\n1       4\n    size: 1.0 GiB\n1       5\n    size: 2.0 GiB\n");
}

TEST_CASE("no cell is lost or cut at any width") {
  const Rows rows{{"GROUP", "TOPIC", "LAG", "CONSUMER-ID", "NOTE"},
                  {"größe", "orders", "12", "member-0123456789-0123456789", "far behind again"},
                  {"größe", "", "7", "member-b", ""}};
  for (std::size_t width = 1; width < 100; ++width) {
    std::string text = fitted(format_table(rows, "  "), width);
    std::ranges::replace(text, '\n', ' ');
    const std::vector<std::string_view> words = split(text, ' ');
    for (const auto& row : {rows[1], rows[2]}) {
      for (const std::string& cell : row) {
        for (const std::string_view word : split(cell, ' ')) {
          CHECK_MESSAGE(std::ranges::count(words, word) > 0, text);
        }
      }
    }
  }
}

TEST_CASE("labels and states have colours, and names that look like them have none") {
  const Screen screen{.colour = true};
  CHECK(lay_out("Error: no\n", screen) == "\x1b[1;31mError:\x1b[0m no\n");
  CHECK(lay_out("CRITICAL\nNOTES of mine\n", screen) == "CRITICAL\nNOTES of mine\n");
  const std::string table = lay_out(format_table({{"TOPIC", "STATE"}, {"down", "down"}}), screen);
  CHECK(table.ends_with("\ndown   \x1b[1;31mdown\x1b[0m\n"));
}

}  // namespace
}  // namespace regent
