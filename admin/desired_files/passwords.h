#pragma once

#include "admin/desired/desired_state.h"
#include "cluster/config/files/config_environment.h"

namespace regent {

/// "REGENT_PASSWORD_MY_APP" for the user my-app.
std::string password_variable(std::string_view user);

/// The passwords that can be found for the state's logins: under `path`, and then in the
/// environment. `path` is a .properties file, or a folder with a file for each password. There a
/// password goes by its Secret's NAME/KEY, or else by its user. No error holds a password.
Result<std::map<CredentialId, std::string>> find_passwords(const DesiredState& state,
                                                           const std::optional<std::string>& path,
                                                           const ConfigEnvironment& variables);

}  // namespace regent
