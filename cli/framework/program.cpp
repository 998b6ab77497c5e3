#include "cli/framework/program.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "cli/framework/context.h"
#include "cli/framework/named_clusters.h"

namespace regent {
namespace {

using Words = std::vector<std::string>;

bool asks_for_help(std::string_view word) { return word == "--help" || word == "-h"; }

/// Whether a script that gets its command line wrong is expecting JSON.
bool asks_for_json(const Words& words) {
  for (std::size_t at = 0; at < words.size() && words[at] != "--"; ++at) {
    const std::string word = lower_case(words[at]);
    if (word == "--output=json") return true;
    if (word == "json" && at > 0 && words[at - 1] == "--output") return true;
  }
  return false;
}

ExitCode refuse_usage(const Invocation& call, const Words& words, const Error& error) {
  Arguments::Values values;
  if (asks_for_json(words)) values[flags::output.name] = {std::string("json")};
  Context context(Arguments(std::move(values), {}), call.stand_in);
  const ExitCode code = context.report(error);
  context.note("See '{} --help'.", call.name);
  return code;
}

ExitCode print_version() {
  std::fputs("regent " REGENT_VERSION "\n", stdout);
  return ExitCode::ok;
}

/// Help that was asked for is a result; Kafka's scripts treat it as a usage error.
ExitCode print_help(const Invocation& call, bool asked) {
  const bool is_result = asked && call.stand_in == nullptr;
  std::FILE* const stream = is_result ? stdout : stderr;
  const std::optional<Screen> screen = screen_of(::fileno(stream));
  std::fputs((screen ? lay_out(help_text(call, screen->width), *screen) : help_text(call)).c_str(),
             stream);
  return is_result ? ExitCode::ok : ExitCode::usage;
}

ExitCode run_leaf(const Invocation& call, const Words& words) {
  if (call.stand_in != nullptr && call.stand_in->raw_arguments)
    return run_parsed(call, {{}, words});
  const auto flags_end = std::find(words.begin(), words.end(), "--");
  if (std::any_of(words.begin(), flags_end, asks_for_help)) return print_help(call, true);
  if (std::find(words.begin(), flags_end, "--version") != flags_end) return print_version();
  if (call.stand_in != nullptr && words.empty()) return print_help(call, false);
  Result<Arguments> arguments = parse_arguments(call, words);
  if (!arguments) return refuse_usage(call, words, arguments.error());
  return run_parsed(call, *std::move(arguments));
}

Error unknown_command(const Invocation& call, const std::string& word) {
  const Words names = texts_of(call.command->subcommands, [](auto& it) { return it.name; });
  if (word.starts_with('-')) {
    return usage_error("a command comes before any option: one of {}", join(names, ", "));
  }
  const auto meant = nearest(word, names);
  return usage_error(
      "'{}' is not a command of {}; {}", printable(word), call.name,
      meant ? fmt::format("did you mean {}?", *meant) : "there are " + join(names, ", "));
}

ExitCode run_command(const Invocation& call, Words words) {
  const std::vector<Command>& subcommands = call.command->subcommands;
  if (subcommands.empty()) return run_leaf(call, words);
  if (words.empty()) return print_help(call, false);
  if (asks_for_help(words[0])) return print_help(call, true);
  if (words[0] == "--version") return print_version();
  if (words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
    return run_command(call, std::move(words));
  }
  for (const Command& command : subcommands) {
    if (command.name != words[0]) continue;
    return run_command({call.name + " " + command.name, &command},
                       {words.begin() + 1, words.end()});
  }
  return refuse_usage(call, words, unknown_command(call, words[0]));
}

/// Null if there is none. Some distributions install Kafka's scripts without the suffix.
const Invocation* script_named(const std::vector<Invocation>& scripts, const std::string& name) {
  const auto found =
      std::ranges::find(scripts, name.ends_with(".sh") ? name : name + ".sh", &Invocation::name);
  return found == scripts.end() ? nullptr : &*found;
}

/// Kafka's scripts take -list for --list.
Words with_double_dashes(const Invocation& script, Words words) {
  if (script.stand_in->raw_arguments) return words;
  const FlagList known = script.all_flags();
  for (std::string& word : words) {
    const std::string name = "-" + word.substr(0, word.find('='));
    if (name == "--help" || name == "--version" || name == "--zookeeper" ||
        std::ranges::count(known, name, &FlagSpec::name) > 0) {
      word.insert(0, "-");
    }
  }
  return words;
}

/// A plan or snapshot cut short by a full disk must not pass for a whole one.
bool stdout_was_written() {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return true;
  std::fprintf(stderr, "Error: cannot write the output: %s\n", std::strerror(errno));
  return false;
}

}  // namespace

ExitCode run_parsed(const Invocation& call, Arguments arguments) {
  // The default context is settled only on connecting, as it does not apply to files or folders.
  const Status settled = arguments.has(flags::context) ? settle_named_cluster(arguments) : Status();
  Context context(std::move(arguments), call.stand_in);
  if (!settled) return context.report(settled.error());
  const Result<ExitCode> result =
      (call.stand_in != nullptr ? call.stand_in->run : call.command->run)(context);
  return result ? *result : context.report(result.error());
}

ExitCode exit_code_for(ErrorCode code) {
  using enum ErrorCode;
  const auto is_one_of = [&](auto... codes) { return ((code == codes) || ...); };
  if (is_one_of(invalid_usage, invalid_input, invalid_config, invalid_topic, invalid_partitions,
                invalid_replication_factor, invalid_assignment, unknown_topic, unknown_partition,
                unknown_broker, unknown_job, unknown_group, not_found, topic_exists,
                already_exists)) {
    return ExitCode::usage;
  }
  if (is_one_of(unsafe, confirmation_required, not_authorized, wrong_cluster, broker_down,
                reassignment_in_progress)) {
    return ExitCode::problem;
  }
  if (code == timed_out) return ExitCode::unfinished;
  if (code == unreachable) return ExitCode::unreachable;
  return code == unsupported ? ExitCode::unsupported : ExitCode::failed;
}

FlagList Invocation::own_flags() const {
  FlagList own = command->flags;
  if (stand_in != nullptr) own.insert(own.end(), stand_in->flags.begin(), stand_in->flags.end());
  return own;
}

FlagList Invocation::common_flags() const {
  using namespace flags;
  const CommonOptions& options = command->common;
  FlagList common;
  if (options.cluster) common = {bootstrap_server, admin_url, command_config, expect_cluster_id};
  if (options.snapshot) common.push_back(snapshot);
  if (options.dry_run) common.push_back(dry_run);
  if (options.yes) common.push_back(yes);
  if (options.cluster || options.timeout) common.push_back(timeout);
  if (options.output) common.push_back(output);
  if (options.context &&
      (options.cluster || std::ranges::count(command->flags, expect_cluster_id) > 0)) {
    common.insert(common.begin(), context);
  }
  for (const FlagSpec& own : own_flags()) std::erase(common, own);
  return common;
}

FlagList Invocation::all_flags() const {
  FlagList all = own_flags();
  std::ranges::copy(common_flags(), std::back_inserter(all));
  return all;
}

std::vector<Invocation> stand_ins_under(const Command& command) {
  std::vector<Invocation> all;
  all.reserve(command.stand_ins.size());
  for (const StandIn& each : command.stand_ins) all.push_back({each.name, &command, &each});
  for (const Command& each : command.subcommands)
    std::ranges::move(stand_ins_under(each), std::back_inserter(all));
  return all;
}

int run_program(const std::vector<Command>& commands, std::vector<std::string> words) {
  const Command program{
      .name = "regent",
      .summary = "Run, inspect and repair Kafka-style clusters",
      .examples = {"regent local up --dir ./cluster", "regent doctor", "regent help reassign"},
      .subcommands = commands};
  std::string called_as;
  if (!words.empty()) {
    called_as = words[0].substr(words[0].rfind('/') + 1);
    words.erase(words.begin());
  }
  if (!words.empty() && words[0] == "--complete") {
    std::fputs(completions(program, {words.begin() + 1, words.end()}).c_str(), stdout);
    return 0;
  }
  const std::vector<Invocation> scripts = stand_ins_under(program);
  const Invocation* script = script_named(scripts, called_as);
  if (script == nullptr && !words.empty()) {
    script = script_named(scripts, words[0]);
    if (script != nullptr) words.erase(words.begin());
  }
  const bool stand_in = script != nullptr;

  ExitCode code = stand_in ? run_leaf(*script, with_double_dashes(*script, words))
                           : run_command({"regent", &program}, words);
  if (!stdout_was_written()) code = ExitCode::failed;
  return static_cast<int>(stand_in && code != ExitCode::ok ? ExitCode::failed : code);
}

}  // namespace regent
