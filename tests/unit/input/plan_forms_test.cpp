#include <doctest/doctest.h>

#include "admin/input/input_files.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

const std::string first_entry = R"({"topic": "orders", "partition": 0, "replicas": [1, 4]})";
const std::string second_entry = R"({"topic": "orders", "partition": 1, "replicas": [4, 3]})";
const std::string clean_plan =
    "{\"version\": 1, \"partitions\": [\n" + first_entry + ",\n" + second_entry + "\n]}\n";
const std::string old_plan =
    R"({"version":1,"partitions":[{"topic":"orders","partition":0,"replicas":[1,2]}]})";

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  REQUIRE(text.find(from) != std::string::npos);
  for (std::size_t at = text.find(from); at != std::string::npos;
       at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string edited(std::string_view from, std::string_view to) {
  return replaced(clean_plan, from, to);
}

/// The text must give the clean plan, with a note that holds `note`, or with none.
void check_same(const std::string& text, std::string_view note) {
  CAPTURE(text);
  const auto plan = parse_plan({"plan.json", text});
  const std::string outcome = plan ? join(plan->notes, "\n") : plan.error().message;
  CAPTURE(outcome);
  REQUIRE(plan.ok());
  const std::vector<Assignment> expected = {{"orders", 0, {BrokerId{1}, BrokerId{4}}},
                                            {"orders", 1, {BrokerId{4}, BrokerId{3}}}};
  CHECK((plan->partitions == expected));
  CHECK((note.empty() ? outcome.empty() : outcome.find(note) != std::string::npos));
}

/// The error must start with `start` and hold `advice`.
void check_refused(const std::string& text, std::string_view start, std::string_view advice = {}) {
  CAPTURE(text);
  const auto plan = parse_plan({"plan.json", text});
  REQUIRE_FALSE(plan.ok());
  const std::string& message = plan.error().message;
  CAPTURE(message);
  CHECK(plan.error().code == ErrorCode::invalid_input);
  CHECK(message.starts_with(fmt::format("plan.json:{}", start)));
  CHECK(message.find(advice) != std::string::npos);
}

TEST_CASE("valid JSON needs no note") {
  check_same(clean_plan, "");
  check_same(edited("\"version\": 1, ", ""), "");
  check_same(edited("orders", "\\u006frders"), "");
  check_same(edited("4]", R"(4], "log_dirs": ["any", "any"])"), "");
  check_same(edited("4]", R"(4], "log_dirs": null)"), "");
}

TEST_CASE("quotes of every kind") {
  check_same(edited("\"", "'"), "plan.json:1:2: read single quotes as double ones (and 9 more)");
  check_same(edited("\"topic\"", "“topic”"), "typographic");
  check_same(edited("\"topic\"", "\"topic”"), "typographic");
  check_same(edited("\"orders\"", "‘orders’"), "typographic");
  check_same(edited("\"orders\"", "u'orders'"), "single quotes");
  check_same(edited("\"", ""), "key without quotes");
  check_same(edited("\"", "&quot;"), "&quot;");
  check_same('"' + edited("\"", "\\\"") + '"', "as a plain quote");
  check_same(edited("4]", R"(4], "why": "it’s “hot”, \"so\" // move")"), "unknown key \"why\"");
}

TEST_CASE("what editors, terminals and mail add") {
  check_same("# move\n" + edited(",\n", ", /* was\n 1, 2 */ // x\n"), "comment (and 2 more)");
  check_same("// " + old_plan + "\n" + clean_plan, "comment");
  check_same(edited(" ", "\u00a0"), "non-breaking");
  check_same(edited("\"orders\"", "\" orders\u200b\""), "blanks around");
  check_same("> " + edited("\n", "\n> "), "quoted text");
  check_same(edited("\"topic\"", "\x1b[34;1m\"topic\"\x1b[0m"), "colour");
  check_same("Here you go:\n```json\n" + clean_plan + "```\n", "text outside");
  check_same("[me@host ~]$ cat ${PLAN}\n[2025-01-31 09:14:02,120] WARN x\n" + clean_plan,
             "outside");
  check_same("echo '" + clean_plan + "' > plan.json", "text outside");
  check_same(clean_plan + clean_plan, "copy of the same");
}

TEST_CASE("slips of the hand") {
  check_same(edited("\n]", ",\n]"), "plan.json:3:56: ignored a trailing comma");
  check_same(edited("},\n", "}\n"), "missing comma");
  check_same(edited(", \"replicas", " \"replicas"), "missing comma");
  check_same(edited("[1, 4]", R"(["1", " 4"])"), "string as a number");
  check_same(edited("[1, 4]", "[1.0, 4.00]"), "whole one");
  check_same(edited("[1, 4]", "\"1, 4\""), "without brackets");
  check_same(edited("\"topic\"", "\"Topic\""), R"(read "Topic" as "topic")");
  check_same(edited("4]", R"(4], "logDirs": ["any"])"), "wrong length");
  check_same(edited("4]", R"(4], "log_dir": ["/a", "/b"])"), R"(looks like "log_dirs")");
}

TEST_CASE("entries without their wrapping") {
  check_same("[" + first_entry + "," + second_entry + "]", "bare list");
  check_same(first_entry + "\n" + second_entry + "\n", "bare entries");
  check_same(first_entry + ",\n" + second_entry + "\n", "bare entries");
}

TEST_CASE("the output of the tools themselves") {
  const std::string current = "Current partition replica assignment\n";
  const std::string proposed = "\n\nProposed partition reassignment configuration\n";
  check_same(current + old_plan + proposed + clean_plan, "took the proposed plan");
  check_same(old_plan + proposed + clean_plan, "took the proposed plan");
  check_same(current + "\n" + clean_plan +
                 "\nSave this to use as the --reassignment-json-file option during rollback\n"
                 "Successfully started partition reassignments for orders-0,orders-1\n",
             "it is the rollback plan");
  const std::string report = "{\"current\": " + old_plan + ",\n\"proposed\": " + clean_plan;
  check_same(report + R"(, "summary": {"copies": 2}})", "took the proposed plan");

  check_refused(report + ", \"job_id\": 7}", "6:13: this report of a started job", "jq .current");
  check_refused(current + old_plan + proposed, "4:46: the file ends inside the output");
  check_refused(R"({"error": {"code": "unreachable"}})", "1:11: this is an error report");
  check_refused(old_plan + "\n" + clean_plan, "2:1: a second JSON document", "Keep only the one");
}

TEST_CASE("an error shows the line, a caret and the fix") {
  CHECK(parse_plan({"plan.json", edited("1, \"replicas\"", "1,\t“replica”")}).error().message ==
        "plan.json:3:37: unknown key \"replica\"\n"
        "    3 | {\"topic\": \"orders\", \"partition\": 1, “replica”: [4, 3]}\n"
        "      |                                     ^\n"
        "  Did you mean \"replicas\"?");
}

TEST_CASE("a long line is shown in part, and control characters stay text") {
  const std::string padding(500, ' ');
  const auto plan = parse_plan({"p", "[" + padding + "{\"topic\": \a}" + padding + "]"});
  const auto lines = split(plan.error().message, '\n');
  REQUIRE(lines.size() == 3);
  CHECK(lines[0] == "p:1:512: expected a value here");
  CHECK(lines[1].size() < 120);
  CHECK(lines[1].find("\\x07") == lines[2].find('^'));
}

TEST_CASE("whatever may have more than one meaning is refused") {
  check_refused(edited("[1, 4]", "[1 4]"), "2:52: expected a comma or ]");
  check_refused(edited("[1, 4]", "[1,, 4]"), "2:52: expected a value");
  check_refused(edited("[1, 4]", "[1.4]"), "2:50: expected a broker id, not \"1.4\"");
  check_refused(edited("[1, 4]", "[1, -4]"), "2:53: expected a broker id");
  check_refused(edited("[1, 4]", "[4294967297]"), "2:50: expected a broker id");
  check_refused(edited("[1, 4]", "[1, $NEW]"), "2:53: expected a value", "never filled in");
  check_refused(edited("[1, 4]", "[]"), "2:49: this partition is given no replicas");
  check_refused(edited("[1, 4]", "null"), "2:49: expected a list of broker ids, not null");
  check_refused(edited("[4, 3]", "[4, 4]"), "3:53: broker 4 is listed twice");
  check_refused(edited("1, \"rep", "0, \"rep"), "3:34: partition orders-0 is", "plan.json:2:34");
  check_refused(edited("},\n{", ",\n"), "3:1: \"topic\" is given twice");
  check_refused(edited("4]},", "4],"), "3:1: expected a key", "closing }");
  check_refused(edited("\"orders\"", "\"orders"), "2:21: expected a comma or }", "quote");
  check_refused(edited("\"version\": 1", "\"version\": 2"), "1:13: version 2 is not supported");
  check_refused(edited("4]", R"(4], "log_dirs": ["/a"])"), "2:69: \"log_dirs\" has 1 entry for 2");
  check_refused(edited("4]", R"(4], "log_dirs": ["a", "any"])"), "2:70: expected \"any\" or an");
  check_refused(edited(",\n", ",\n<<<<<<< HEAD\n"), "3:1: this is a merge conflict marker");
  check_refused(R"({"topics": [{"topic": "orders"}]})", "1:1: this file lists topics",
                "--generate");
  check_refused(R"({"partitions": []})", "1:16: the plan lists no partitions");
  check_refused(" \n", "1:1: the file is empty");
  check_refused("partitions:\n- topic: orders\n", "1:1: the file holds no JSON");
}

TEST_CASE("no part of a plan passes for the whole") {
  const std::string plan(trim(clean_plan));
  for (std::size_t cut = 1; cut < plan.size(); ++cut) {
    CAPTURE(cut);
    CHECK_FALSE(parse_plan({"p", plan.substr(0, cut)}).ok());
    CHECK_FALSE(parse_plan({"p", plan.substr(cut)}).ok());
  }
  check_refused(plan.substr(0, 100), "3:13: the file ends inside a string", "cut short");
  check_refused(first_entry + ",\n", "1:57: the file ends inside a list");
  check_refused(edited("},\n", "}]},\n"), "4:1: this ] closes nothing");
}

TEST_CASE("nesting is limited to 64 levels") {
  const auto nested = [](std::size_t levels) {
    return edited("\"version\": 1",
                  "\"x\": " + std::string(levels, '[') + std::string(levels, ']'));
  };
  check_same(nested(63), "unknown key");
  check_refused(nested(64), "1:70: the JSON is nested deeper than 64");
  check_refused(std::string(1'000'000, '['), "1:65: the JSON is nested deeper than 64");
}

TEST_CASE("a plan for 100,000 partitions is read whole") {
  std::string text = R"({"version":1,"partitions":[)";
  for (int index = 0; index < 100'000; ++index) {
    text += fmt::format(R"({{"topic":"t{}","partition":{},"replicas":[1,2,3]}},)", index / 100,
                        index % 100);
  }
  const auto plan = parse_plan({"p", text + "]}"});
  REQUIRE(plan.ok());
  CHECK(plan->partitions.size() == 100'000);
  CHECK(to_string(plan->partitions.back().name()) == "t999-99");
}

}  // namespace
}  // namespace regent
