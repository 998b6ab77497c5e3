// regent users

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "admin/wording/wording.h"
#include "cli/access/access.h"
#include "cli/access/common.h"
#include "cluster/base/json.h"
#include "cluster/security/scram_credentials.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

namespace user_flags {
constexpr ChoiceFlag<std::string> mechanism{"--mechanism", "scram-sha-256|scram-sha-512",
                                            "Only this one (default: those it has, or else both)"};
constexpr PositiveFlag iterations{"--iterations", "N", "From 4096, the default, to 16384"};
constexpr TextFlag password_env{"--password-env", "VARIABLE",
                                "The environment variable that holds the password"};
constexpr TextFlag password_file{"--password-file", "FILE",
                                 "The file that holds the password; - is stdin"};
}  // namespace user_flags

// No error here quotes a flag's value or a file's text, since either may be the password.

Result<std::string> password_from_file(const std::string& path) {
  if (path != "-" && ::access(path.c_str(), R_OK) != 0) {
    return usage_error("--password-file names no file that can be read");
  }
  REGENT_ASSIGN(text, read_saved_text(path));
  // Drops the line's end and any blank lines after it, but not blanks on the line itself.
  const std::size_t line_end = text.find_first_of("\r\n", text.find_last_not_of(" \t\r\n") + 1);
  text.resize(std::min(line_end, text.size()));
  if (text.find_first_of("\r\n") != std::string::npos) {
    return fail(ErrorCode::invalid_input, "{} must hold the password alone, on one line",
                saved_file_name(path));
  }
  if (trim(text) != text) {
    return fail(ErrorCode::invalid_input,
                "the password in {} begins or ends with a blank; if that is meant, use "
                "--password-env",
                saved_file_name(path));
  }
  return std::move(text);
}

Result<std::string> password_from_terminal(const std::string& user) {
  const auto typed = [](const std::string& prompt) {
    const char* const text = ::getpass(prompt.c_str());
    return std::string(text != nullptr ? text : "");
  };
  std::string password = typed(fmt::format("Password for {}: ", printable(user)));
  if (password.empty() || typed("The same again: ") == password) return password;
  return usage_error("the two passwords differ; nothing was changed");
}

Result<std::string> read_new_password(const Context& context, const std::string& user) {
  const Arguments& args = context.args();
  if (const auto path = args[user_flags::password_file]) return password_from_file(*path);
  if (const auto variable = args[user_flags::password_env]) {
    if (const char* value = std::getenv(variable->c_str())) return std::string(value);
    return usage_error(
        "--password-env names no variable that is exported; give its name, without $");
  }
  if (context.dry_run()) return std::string("not asked for in a dry run");
  if (::isatty(STDIN_FILENO) == 1) return password_from_terminal(user);
  return usage_error("give the password with --password-env or --password-file");
}

std::vector<std::string> mechanism_names(const auto& credentials) {
  return texts_of(credentials, [](const auto& each) { return scram_name(each.mechanism); });
}

Error no_such_user(const std::string& user, const UserList& all) {
  const auto meant = nearest(user, texts_of(all.credentials, [](auto& it) { return it.user; }));
  return fail(ErrorCode::not_found, "there is no SCRAM user '{}'{}", printable(user),
              meant ? fmt::format("; did you mean '{}'?", printable(*meant)) : "");
}

Result<ExitCode> list_users(Context& context, const std::vector<CredentialInfo>& credentials) {
  Rows rows{{"USER", "MECHANISM", "ITERATIONS"}};
  for (const CredentialInfo& each : credentials) {
    rows.push_back(
        {each.user, std::string(scram_name(each.mechanism)), std::to_string(each.iterations)});
  }
  if (credentials.empty()) {
    context.note("The cluster stores no SCRAM users.");
  } else {
    context.write(context.screen() ? format_table(rows) : kafka_user_lines(credentials));
  }
  return context.succeed({{"action", "list"}, {"credentials", as_json(credentials)}});
}

/// By default every password that the user has is replaced, so that the old one stops working.
Result<AlterUsers> password_change(Context& context, const std::string& user,
                                   const std::vector<CredentialInfo>& held) {
  const Arguments& args = context.args();
  std::vector<CredentialInfo> wanted = held;
  if (const auto name = args[user_flags::mechanism]) {
    const ScramMechanism only = *scram_mechanism_named(*name);
    std::erase_if(wanted, [&](const CredentialInfo& each) { return each.mechanism != only; });
    if (wanted.size() < held.size()) {
      context.warn("{} keeps its old password for the other mechanism", printable(user));
    }
    if (wanted.empty()) wanted.push_back({user, only});
  } else if (wanted.empty()) {
    wanted = {{user, ScramMechanism::scram_sha_256}, {user, ScramMechanism::scram_sha_512}};
  }
  for (CredentialInfo& each : wanted) {
    each.iterations = args[user_flags::iterations].value_or(each.iterations);
    REGENT_TRY(check_credential(each));
  }
  REGENT_ASSIGN(password, read_new_password(context, user));
  AlterUsers request;
  for (const CredentialInfo& each : wanted) {
    REGENT_ASSIGN(salted, salt_password(each, password));
    request.set.push_back(std::move(salted));
  }
  return request;
}

Result<AlterUsers> password_removal(const Arguments& args, const std::string& user,
                                    const std::vector<CredentialInfo>& held) {
  AlterUsers request;
  if (const auto name = args[user_flags::mechanism]) {
    request.remove.push_back({user, *scram_mechanism_named(*name)});
  } else {
    for (const CredentialInfo& each : held) request.remove.push_back(each.id());
  }
  return request;
}

/// A later user of the same name would inherit these.
void note_remaining_acls(Context& context, Backend& backend, const std::string& user) {
  const std::string principal = "User:" + user;
  const Result<AclList> left = backend.ask(ListAcls{{.principal = principal}});
  if (!left || left->acls.empty()) return;
  context.note("It still has {}: regent acls --remove --principal {} {}",
               counted(std::ssize(left->acls), "ACL"), shell_word(printable(principal)),
               context.connection_flags());
}

Result<ExitCode> change_user(Context& context, Backend& backend,
                             const std::vector<CredentialInfo>& held) {
  const std::string user = *context.args()[access_flags::user];
  const bool adds = context.has(access_flags::add);
  REGENT_ASSIGN(request, adds ? password_change(context, user, held)
                              : password_removal(context.args(), user, held));
  request.dry_run = context.dry_run();
  REGENT_ASSIGN(price, agree_to_access_price(context, request));
  REGENT_ASSIGN(outcome, backend.ask(request));
  const auto names = adds ? mechanism_names(request.set) : mechanism_names(request.remove);
  const std::string_view done = adds ? "Set" : "Removed";
  context.print("{} the password of {} for {}.",
                !request.dry_run ? done
                : adds           ? "Would set"
                                 : "Would remove",
                printable(user), in_words(names));
  if (request.dry_run) {
    context.note("Dry run: nothing was changed.");
  } else if (outcome.credentials.empty()) {
    context.note("Its open connections go on until they log in again.");
    note_remaining_acls(context, backend, user);
  }
  return context.succeed({{"action", adds ? "add" : "remove"},
                          {"dry_run", request.dry_run},
                          {"user", user},
                          {"credentials", as_json(outcome.credentials)},
                          {"price", as_json(price)}});
}

Result<ExitCode> run_users(Context& context) {
  using namespace access_flags;
  using namespace user_flags;
  const Arguments& args = context.args();
  REGENT_ASSIGN(action, args.exactly_one_of({list, add, access_flags::remove}));
  if (action != list) REGENT_TRY(args.needs(action, {user}));
  if (action != add) REGENT_TRY(args.excludes(action, {iterations, password_env, password_file}));
  REGENT_TRY(args.excludes(list, {mechanism}));
  REGENT_TRY(args.at_most_one_of({password_env, password_file}));

  REGENT_ASSIGN(backend, context.backend());
  REGENT_ASSIGN(all, backend->ask(ListUsers{}));
  const std::optional<std::string> name = args[user];
  std::vector<CredentialInfo> held = all.credentials;
  std::erase_if(held, [&](const CredentialInfo& each) { return name && each.user != name; });
  if (name && held.empty()) {
    REGENT_TRY(check_user_flag(args));
    if (action != add) return no_such_user(*name, all);
  }
  return action == list ? list_users(context, held) : change_user(context, *backend, held);
}

}  // namespace

Command users_command() {
  using namespace user_flags;
  return {
      .name = "users",
      .summary = "List SCRAM users, and set or remove their passwords",
      .description =
          "A password comes from a variable, a file or a prompt, and is salted before it is sent.\n"
          "Replacing or removing one needs --yes.",
      .common = {.cluster = true, .dry_run = true, .yes = true},
      .flags = list_of(access_flags::list.with_help("List the users and their mechanisms"),
                       access_flags::add.with_help("Add a user, or give one a new password"),
                       access_flags::remove.with_help("Remove a user's password"),
                       access_flags::user, mechanism, iterations, password_env, password_file),
      .examples = {"regent users --add --user billing --password-file billing.secret",
                   "regent users --list", "regent users --remove --user billing --dry-run"},
      .run = run_users};
}

}  // namespace regent
