#include <doctest/doctest.h>

#include <filesystem>
#include <set>

#include "cli/framework/program.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

using CommandWords = std::vector<std::string>;

void for_each_leaf(const std::vector<Command>& commands, const std::string& prefix,
                   const Callback<const Invocation&>& visit) {
  for (const Command& command : commands) {
    const std::string name = prefix + " " + command.name;
    if (command.subcommands.empty()) visit({name, &command});
    for_each_leaf(command.subcommands, name, visit);
  }
}

namespace sample {
constexpr TextFlag topic{"--topic", "NAME", ""};
constexpr RepeatedFlag set{"--set", "K=V", ""};
constexpr PositiveFlag count{"--count", "N", ""};
constexpr OptionalTextFlag state{"--state", "[STATE]", ""};
}  // namespace sample

Result<Arguments> parse_sample(const CommandWords& words,
                               const std::optional<std::string>& operands = {}) {
  const Command command{
      .common = {.cluster = true, .snapshot = true, .dry_run = true},
      .flags = {sample::topic, sample::set, sample::count, sample::state, flags::throttle,
                flags::bootstrap_controller, flags::admin_config},
      .operands = operands};
  return parse_arguments({"sample", &command}, words);
}

TEST_CASE("the scripts in kafka-bin are the stand-ins that commands declare") {
  std::set<std::string> declared;
  const std::function<void(const std::vector<Command>&)> collect = [&](const auto& commands) {
    for (const Command& command : commands) {
      for (const StandIn& each : command.stand_ins) {
        CHECK(declared.insert(each.name).second);
        declared.insert(std::filesystem::path(each.name).stem());
      }
      collect(command.subcommands);
    }
  };
  collect(all_commands());
  std::set<std::string> linked;
  for (const auto& entry : std::filesystem::directory_iterator(REGENT_KAFKA_BIN)) {
    linked.insert(entry.path().filename());
  }
  CHECK(join({linked.begin(), linked.end()}, " ") == join({declared.begin(), declared.end()}, " "));
}

TEST_CASE("every command has help with examples, and flags that do not clash") {
  for_each_leaf(all_commands(), "regent", [](const Invocation& call) {
    CAPTURE(call.name);
    CHECK((call.command->run != nullptr));
    CHECK(!call.command->summary.empty());
    CHECK(!call.command->examples.empty());
    std::set<std::string> names;
    for (const FlagSpec& flag : call.own_flags()) {
      CAPTURE(std::string(flag.name));
      CHECK(names.emplace(flag.name).second);
      CHECK(!flag.help.empty());
      CHECK(flag.value_name.empty() == (flag.type == FlagType::toggle));
      CHECK(help_text(call).find(flag.name) != std::string::npos);
    }
  });
}

TEST_CASE("every command that prints JSON has a schema") {
  for_each_leaf(all_commands(), "regent", [](const Invocation& call) {
    const std::string path = fmt::format("schemas/{}.schema.json", split(call.name, ' ').at(1));
    if (call.command->common.output) CHECK_MESSAGE(std::filesystem::exists(path), path);
  });
}

TEST_CASE("flags take values either way, as they are") {
  const Arguments args =
      *parse_sample({"--topic=a=b", "--set", "[x,y]", "--set", "k=v", "--throttle", "-1", "--count",
                     "3", "--output", "JSON", "--admin.config", "-", "--", "sh", "--dry-run"},
                    "COMMAND");
  CHECK(args[sample::topic] == "a=b");
  CHECK(args[sample::set] == CommandWords{"[x,y]", "k=v"});
  CHECK(args[flags::throttle] == -1);
  CHECK(args[sample::count] == 3);
  CHECK(args[flags::output] == OutputFormat::json);
  CHECK(args[flags::admin_config] == "-");
  CHECK(args.operands() == CommandWords{"sh", "--dry-run"});
  CHECK(!args.has(flags::dry_run));
}

TEST_CASE("a value that may be left out never swallows a flag") {
  CHECK((*parse_sample({"--state", "Stable"}))[sample::state] == "Stable");
  CHECK((*parse_sample({"--state=Stable"}))[sample::state] == "Stable");
  CHECK((*parse_sample({"--state"}))[sample::state] == "");
  const Arguments args = *parse_sample({"--state", "--dry-run"});
  CHECK(args[sample::state] == "");
  CHECK(args.has(flags::dry_run));
  CHECK(!parse_sample({"--state", "--dryrun"}).ok());
}

template <class Read>
constexpr bool has_a_value = requires(const Arguments& args, const Read& flag) { args[flag]; };
static_assert(has_a_value<TextFlag> && !has_a_value<Toggle> && !has_a_value<const char*>);

TEST_CASE("a wrong command line is refused with the cause") {
  const std::pair<CommandWords, std::string> cases[] = {
      // What an empty shell variable leaves, none of which may swallow --dry-run.
      {{"--topic", "--dry-run"}, "--topic needs a value: NAME"},
      {{"--topic=", "--dry-run"}, "--topic needs a value: NAME"},
      {{"--topic", "", "--dry-run"}, "--topic needs a value: NAME"},
      {{"--topic"}, "--topic needs a value: NAME"},
      {{"--dry-run=false"}, "--dry-run takes no value"},
      {{"--dryrun"}, "unknown option --dryrun; did you mean --dry-run?"},
      {{"--topic", "a", "b"}, "unexpected 'b'"},
      {{"--set", "a", "b"}, "unexpected 'b'"},
      {{"--topic", "a", "--topic", "b"}, "--topic is given more than once"},
      {{"--count", "0"}, "--count: '0' is not a whole number from 1"},
      {{"--timeout", "30"}, "--timeout: '30' needs a unit"},
      {{"--output", "yaml"}, "--output: 'yaml' is not one of text, json"},
      {{"--zookeeper", "h:2181"}, "the tools do not talk to ZooKeeper"},
      {{"--bootstrap-controller", "a:1", "--bootstrap-server", "b:1"},
       "--bootstrap-server and --bootstrap-controller cannot be used together"},
      {{"--admin.config", "a", "--command-config", "b"},
       "--command-config and --admin.config cannot be used together"},
      {{"--snapshot", "f", "--admin-url", "u"},
       "--admin-url and --snapshot cannot be used together"}};
  for (const auto& each : cases) {
    const Result<Arguments> args = parse_sample(each.first);
    REQUIRE_MESSAGE(!args.ok(), each.second);
    CHECK(args.error().code == ErrorCode::invalid_usage);
    CHECK_MESSAGE(args.error().message.starts_with(each.second), args.error().message);
  }
}

}  // namespace
}  // namespace regent
