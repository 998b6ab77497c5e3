#include <unistd.h>

#include <array>
#include <cstdio>

#include "cli/framework/context.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// Messages may hold a server's or a file's text; only their own line breaks are kept.
std::string printable_lines(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) lines.push_back(printable(line));
  return join(lines, "\n");
}

bool user_says_yes() {
  std::array<char, 64> line{};
  if (std::fgets(line.data(), line.size(), stdin) == nullptr) return false;
  const std::string answer = lower_case(trim(line.data()));
  return answer == "y" || answer == "yes";
}

}  // namespace

bool Context::json() const { return arguments_[flags::output] == OutputFormat::json; }

void Context::print_json(const Json& document) {
  write(dump_json(document, stdout_is_terminal() ? 2 : -1) + '\n', true);
  printed_json_ = true;
}

void Context::write(std::string_view text, bool always) {
  if (!always && json()) return;
  std::fwrite(text.data(), 1, text.size(), stdout);
  // A command may print and then wait for an hour; whoever reads its log should see the line.
  std::fflush(stdout);
}

void Context::write_note(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void Context::warn(std::string_view message) { note("Warning: {}", printable_lines(message)); }

void Context::warn(const std::vector<std::string>& messages) {
  for (const std::string& message : messages) warn(message);
}

void Context::note_if_stale(const Snapshot& snapshot) {
  if (!snapshot.stale) return;
  warn(fmt::format(
      "no controller {}, so this is what {} last heard; see regent doctor",
      offline() ? "was answering" : "is answering",
      snapshot.answered_by ? fmt::format("broker {}", *snapshot.answered_by) : "one broker"));
}

bool Context::stdout_is_terminal() { return ::isatty(STDOUT_FILENO) == 1; }
bool Context::stderr_is_terminal() { return ::isatty(STDERR_FILENO) == 1; }

ExitCode Context::report(const Error& error, const Json& document) {
  if (json() && !printed_json_) {
    Json failure = document;
    failure["error"] = as_json(error);
    print_json(failure);
  }
  const bool as_script = stand_in_ != nullptr && error.code != ErrorCode::invalid_usage;
  const std::string line = fmt::format(
      "{}{}\n", as_script ? stand_in_->error_prefix : "Error: ", printable_lines(error.message));
  if (as_script && stand_in_->errors_to_stdout && !json()) {
    write(line);
  } else {
    write_note(line);
  }
  return exit_code_for(error.code);
}

ExitCode Context::report(const Error& error) { return report(error, Json::object()); }

ExitCode Context::report_gaps(const std::vector<Error>& gaps) {
  for (const Error& gap : gaps) warn("the answer is incomplete: " + gap.message);
  return gaps.empty() ? ExitCode::ok : ExitCode::problem;
}

bool Context::needs_confirmation() const {
  return stand_in_ == nullptr && !arguments_.has(flags::yes) && !dry_run();
}

Status Context::confirm(std::string_view action) {
  if (arguments_.has(flags::yes) || dry_run()) return {};
  if (stand_in_ != nullptr) return guard({ErrorCode::confirmation_required, std::string(action)});
  if (::isatty(STDIN_FILENO) != 1) {
    return fail(ErrorCode::confirmation_required, "{} Nothing was changed; add --yes to go ahead.",
                action);
  }
  write_note(fmt::format("{} Go ahead? [y/N] ", printable_lines(action)));
  if (user_says_yes()) return {};
  return fail(ErrorCode::confirmation_required, "not confirmed; nothing was changed");
}

Status Context::guard(Error refusal) {
  if (stand_in_ == nullptr) return refusal;
  warn(refusal.message);
  return {};
}

}  // namespace regent
