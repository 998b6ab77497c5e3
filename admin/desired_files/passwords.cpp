#include "admin/desired_files/passwords.h"

#include <cctype>
#include <filesystem>

#include "cluster/base/text.h"
#include "cluster/config/files/properties.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

using PasswordsByName = std::map<std::string, std::string>;

Result<PasswordsByName> passwords_in_file(const std::string& path) {
  REGENT_ASSIGN(text, read_saved_text(path));
  const Result<std::vector<Property>> lines = parse_properties(text, saved_file_name(path));
  if (!lines) {
    return fail(ErrorCode::invalid_input,
                "{} is not a .properties file; write a backslash in a password as \\\\",
                saved_file_name(path));
  }
  PasswordsByName passwords;
  for (const Property& line : *lines) {
    if (passwords.emplace(line.key, line.value).first->second == line.value) continue;
    return fail(ErrorCode::invalid_input, "{}:{}: an earlier line gives this name another password",
                saved_file_name(path), line.line);
  }
  return passwords;
}

Result<PasswordsByName> passwords_in_folder(const std::string& path, const DesiredState& state) {
  PasswordsByName passwords;
  for (const auto& [id, login] : state.logins) {
    for (const std::string& name : {login.secret.value_or(id.user), id.user}) {
      // The names come from files that others may have written, so they must not lead outside.
      if (("/" + name + "/").find("/../") != std::string::npos) continue;
      const std::string file = fmt::format("{}/{}", path, name);
      std::error_code ignored;
      if (!std::filesystem::is_regular_file(file, ignored)) continue;
      REGENT_ASSIGN(text, read_saved_text(file));
      if (text.ends_with('\n')) text.pop_back();
      passwords[name] = std::move(text);
    }
  }
  return passwords;
}

}  // namespace

std::string password_variable(std::string_view user) {
  std::string name = "REGENT_PASSWORD_";
  for (const unsigned char letter : user) {
    name += std::isalnum(letter) != 0 ? static_cast<char>(std::toupper(letter)) : '_';
  }
  return name;
}

Result<std::map<CredentialId, std::string>> find_passwords(const DesiredState& state,
                                                           const std::optional<std::string>& path,
                                                           const ConfigEnvironment& variables) {
  std::error_code ignored;
  REGENT_ASSIGN(given, !path ? Result<PasswordsByName>(PasswordsByName())
                       : std::filesystem::is_directory(*path, ignored)
                           ? passwords_in_folder(*path, state)
                           : passwords_in_file(*path));
  std::map<CredentialId, std::string> found;
  std::map<std::string, std::string> user_of_variable;
  for (const auto& [id, login] : state.logins) {
    std::string password = given[login.secret.value_or(id.user)];
    if (password.empty()) password = given[id.user];
    if (password.empty()) {
      const std::string variable = password_variable(id.user);
      password = variables.variable(variable).value_or("");
      const std::string& first = user_of_variable.emplace(variable, id.user).first->second;
      if (!password.empty() && first != id.user) {
        return fail(ErrorCode::invalid_input,
                    "${} could be the password of {} or of {}; give them with --passwords",
                    variable, printable(first), printable(id.user));
      }
    }
    if (!password.empty()) found[id] = std::move(password);
  }
  return found;
}

}  // namespace regent
