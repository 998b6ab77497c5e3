#include "admin/serve/change_guard.h"

#include <algorithm>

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

Error refusal_to_change(std::string_view what, std::string_view why) {
  return fail(ErrorCode::not_authorized,
              "regent serve does not change {}, since {}. Connect to the brokers for that, with "
              "--bootstrap-server and a login of your own",
              printable(what), why);
}

}  // namespace

Status check_login_stays_private(const AdminRequest& request, const Credentials& own) {
  if (std::holds_alternative<CopyMetadata>(request)) {
    return fail(ErrorCode::not_authorized,
                "regent serve does not copy the metadata, since that holds the keys of every SCRAM "
                "user. Connect to the brokers for that, with --bootstrap-server and a login of "
                "your own");
  }
  if (const auto* users = std::get_if<AlterUsers>(&request)) {
    const auto is_own = [&](const auto& each) { return own.has_password_of(each.user); };
    if (std::ranges::any_of(users->set, is_own) || std::ranges::any_of(users->remove, is_own)) {
      return refusal_to_change("this user", "the server itself logs in as it");
    }
  }
  const auto* alter = std::get_if<AlterConfigs>(&request);
  if (alter == nullptr || alter->scope == ConfigScope::topic) return {};
  std::vector<std::string> keys = alter->remove;
  for (const auto& [key, value] : alter->set) {
    keys.push_back(key);
    // A broker fills such a placeholder from its files, and may quote the result in an error.
    if (value.find("${") != std::string::npos) {
      return refusal_to_change(key, "its value would be read from the broker's files");
    }
  }
  for (const std::string& key : keys) {
    if (decides_where_logins_go(trim(key))) {
      return refusal_to_change(key, "it decides where and how the server itself logs in");
    }
  }
  return {};
}

}  // namespace regent
