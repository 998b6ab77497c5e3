#include "admin/serve/change_guard.h"

#include "cluster/base/text.h"
#include "cluster/config/files/security_keys.h"

namespace regent {
namespace {

bool decides_where_logins_go(std::string_view key) {
  if (key.ends_with(".max.connections") || key.ends_with(".max.connection.creation.rate")) {
    return false;
  }
  return is_security_key(key) || key.ends_with("listeners") || key.starts_with("listener.") ||
         key.starts_with("config.providers") || key == "principal.builder.class";
}

Error refusal_of_key(std::string_view key, std::string_view why) {
  return fail(ErrorCode::not_authorized,
              "regent serve does not change {}, since {}. Connect to the brokers for that, with "
              "--bootstrap-server and a login of your own",
              printable(key), why);
}

}  // namespace

Status check_login_stays_private(const AdminRequest& request) {
  const auto* alter = std::get_if<AlterConfigs>(&request);
  if (alter == nullptr || alter->scope == ConfigScope::topic) return {};
  std::vector<std::string> keys = alter->remove;
  for (const auto& [key, value] : alter->set) {
    keys.push_back(key);
    // A broker fills such a placeholder from its files, and may quote the result in an error.
    if (value.find("${") != std::string::npos) {
      return refusal_of_key(key, "its value would be read from the broker's files");
    }
  }
  for (const std::string& key : keys) {
    if (decides_where_logins_go(trim(key))) {
      return refusal_of_key(key, "it decides where and how the server itself logs in");
    }
  }
  return {};
}

}  // namespace regent
