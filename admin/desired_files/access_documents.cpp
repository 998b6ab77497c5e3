#include <algorithm>

#include "admin/desired_files/documents.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// Fills in whom the ACL is about, and from where.
std::optional<Acl> with_subject(std::optional<Acl> acl, const std::optional<std::string>& principal,
                                const YamlField& host, const YamlField& permission) {
  const std::string address = host.text().value_or(std::string(acl_wildcard));
  const bool denies = permission.choice({"deny", "allow"}) == 0U;
  if (!acl || !principal) return std::nullopt;
  acl->principal = *principal;
  acl->host = address;
  acl->permission = denies ? AclPermission::deny : AclPermission::allow;
  return acl;
}

/// An ACL with only its resource filled in. `prefix` is the format's word for that pattern type.
std::optional<Acl> read_acl_resource(const YamlField& resource, const std::string& prefix) {
  const auto kind = resource.required("type").choice(resource_kind_words);
  const auto pattern = resource["patternType"].choice({"literal", prefix});
  if (!kind) return std::nullopt;
  Acl acl{static_cast<ResourceKind>(*kind), static_cast<PatternType>(pattern.value_or(0))};
  const auto name = acl.resource_type == ResourceKind::cluster
                        ? resource["name"].text().value_or(std::string(cluster_resource))
                        : resource.required("name").text();
  if (!name) return std::nullopt;
  acl.name = *name;
  return acl;
}

std::optional<AclOperation> read_acl_operation(const YamlField& field) {
  if (const auto named = operation_named(field.peek())) return named;
  YamlField::Words titles;
  for (int index = 0; !name_of(AclOperation{index}).empty(); ++index) {
    titles.push_back(title_of(AclOperation{index}));
  }
  const auto chosen = field.choice(titles);
  return chosen ? std::optional(static_cast<AclOperation>(*chosen)) : std::nullopt;
}

/// Declares `acl` once for each operation of `rule`.
void declare_acls(const YamlField& rule, std::optional<Acl> acl, DesiredState& state) {
  const YamlField one = rule["operation"];
  const YamlField several = one.is_present() ? rule["operations"] : rule.required("operations");
  std::vector<YamlField> operations = several.items();
  if (one.is_present() && several.is_present()) {
    one.refuse("and operations are both given; list them all under operations");
  } else if (one.is_present()) {
    operations.push_back(one);
  } else if (several.is_present() && operations.empty() && several.peek().empty()) {
    several.refuse("is empty; list some, or remove the rule");
  }
  if (const Status valid = acl ? check_acl(*acl) : Status(); !valid) rule.report(valid.error());
  for (const YamlField& field : operations) {
    const std::optional<AclOperation> operation = read_acl_operation(field);
    if (!acl || !operation) continue;
    acl->operation = *operation;
    state.acls.try_emplace(*acl, field.where());
  }
}

/// A rule in Strimzi's form.
void read_acl_rule(const YamlField& rule, const std::optional<std::string>& principal,
                   DesiredState& state) {
  const YamlField resource = rule.required("resource");
  resource.allow_only({"type", "name", "patternType"});
  std::optional<Acl> acl = read_acl_resource(resource, "prefix");
  declare_acls(rule, with_subject(std::move(acl), principal, rule["host"], rule["type"]), state);
}

void read_quota_values(const YamlField& field, const QuotaEntity& entity,
                       YamlField::Words other_keys, DesiredState& state) {
  for (const auto& [name, key] : quota_field_keys) {
    if ((key == connection_rate_key) != entity.has_ip()) continue;
    other_keys.emplace_back(name);
    const YamlField value = field[name];
    const std::optional<double> amount = value.amount();
    if (!amount) continue;
    const auto [first, is_new] = state.quotas[entity].try_emplace(
        std::string(key), Declared<double>{*amount, value.where()});
    if (!is_new) {
      value.refuse(fmt::format("is also given at {}; keep one", to_string(first->second.where)));
    }
  }
  field.allow_only(other_keys);
}

/// "NAME/KEY" of the Secret. No message quotes the field, where a password may have been typed.
std::optional<std::string> read_secret_reference(const YamlField& password) {
  if (!password.is_present()) return std::nullopt;
  if (!password["valueFrom"].is_map() || password.entries().size() != 1) {
    password.refuse(
        "can only be valueFrom.secretKeyRef; give the password itself with --passwords, or in the "
        "environment");
    return std::nullopt;
  }
  password["valueFrom"].allow_only({"secretKeyRef"});
  const YamlField reference = password["valueFrom"].required("secretKeyRef");
  reference.allow_only({"name", "key", "optional"});
  reference["optional"].flag();
  const auto name = reference.required("name").text();
  const auto key = reference.required("key").text();
  return name && key ? std::optional(*name + "/" + *key) : std::nullopt;
}

void declare_login(const YamlField& field, const CredentialId& id,
                   const std::optional<std::string>& secret, DesiredState& state) {
  if (const Status valid = check_credential({id.user, id.mechanism}); !valid) {
    return field.report(valid.error());
  }
  DesiredLogin& login = state.logins.try_emplace(id, DesiredLogin{field.where()}).first->second;
  if (secret) login.secret = secret;
}

std::optional<std::string> read_other_principal(const YamlField& rule, DesiredState& state) {
  std::optional<std::string> principal = rule.required("principal").text();
  if (principal) state.other_principals.insert(*principal);
  return principal;
}

void read_other_quota(const YamlField& item, DesiredState& state) {
  const auto is_set = [&](std::string_view key) { return item[key].flag().value_or(false); };
  const QuotaEntity entity{item["user"].text(),     is_set("userDefaults"),
                           item["clientId"].text(), is_set("clientDefaults"),
                           item["ip"].text(),       is_set("ipDefaults")};
  if (const Status valid = check_quota_change({entity}); !valid) return item.report(valid.error());
  read_quota_values(item, entity,
                    {"user", "userDefaults", "clientId", "clientDefaults", "ip", "ipDefaults"},
                    state);
  if (entity.user && !entity.has_client_id()) {
    state.other_principals.insert(principal_of_user(*entity.user));
  }
}

}  // namespace

void read_kafka_user(const YamlField& document, DesiredFiles& files) {
  const ObjectMeta meta = read_object_meta(document, files);
  const YamlField spec = document["spec"];
  if (const YamlField secret = spec["template"]; secret.is_present()) {
    secret.refuse("cannot be honoured, since no Kubernetes Secret is made; remove it");
  }
  spec.allow_only({"userName", "authentication", "authorization", "quotas", "template"});
  const YamlField authentication = spec["authentication"];
  authentication.allow_only({"type", "password"});
  const auto type =
      authentication.required("type").choice({"scram-sha-512", "tls", "tls-external"});
  const YamlField name_field = spec["userName"].is_present() ? spec["userName"] : meta.name;
  const std::optional<std::string> name = name_field.text();
  if (name && (name->empty() || *name == acl_wildcard)) name_field.refuse("must name one user");
  const std::string user = (type > 0U ? "CN=" : "") + name.value_or("");
  const std::string principal = principal_of_user(user);

  // A user that is left alone is still checked, and what it says is then dropped.
  DesiredState dropped;
  DesiredState& state = meta.is_paused || !name ? dropped : files.state;
  if (meta.is_paused) files.state.paused_users.insert(principal);
  if (const auto [first, is_new] = state.users.emplace(principal, name_field.where()); !is_new) {
    name_field.report(fail(ErrorCode::invalid_input, "user {} is also described at {}; keep one",
                           printable(user), to_string(first->second)));
    return;
  }
  const YamlField password = authentication["password"];
  if (type == 0U && name) {
    declare_login(authentication, {user}, read_secret_reference(password), state);
  } else if (type > 0U && password.is_present()) {
    password.refuse("is only for scram-sha-512; remove it");
  }
  const YamlField authorization = spec["authorization"];
  authorization.allow_only({"type", "acls"});
  authorization.required("type").choice({"simple"});
  for (const YamlField& rule : authorization.required("acls").items()) {
    rule.allow_only({"resource", "operations", "operation", "type", "host"});
    read_acl_rule(rule, principal, state);
  }
  read_quota_values(spec["quotas"], {.user = user}, {}, state);
}

void read_kafka_access(const YamlField& document, DesiredFiles& files) {
  DesiredState& state = files.state;
  document.allow_only({"apiVersion", "kind", "spec"});
  const YamlField spec = document.required("spec");
  spec.allow_only({"acls", "users", "quotas"});
  for (const YamlField& rule : spec["acls"].items()) {
    rule.allow_only({"principal", "resource", "operations", "type", "host"});
    read_acl_rule(rule, read_other_principal(rule, state), state);
  }
  for (const YamlField& item : spec["users"].items()) {
    item.allow_only({"name", "mechanism"});
    const auto name = item.required("name").text();
    const auto mechanism = item.required("mechanism").choice({"SCRAM-SHA-256", "SCRAM-SHA-512"});
    if (!name || !mechanism) continue;
    declare_login(item, {*name, static_cast<ScramMechanism>(*mechanism)}, std::nullopt, state);
    state.other_principals.insert(principal_of_user(*name));
  }
  for (const YamlField& item : spec["quotas"].items()) read_other_quota(item, state);
}

void read_topicctl_acls(const YamlField& document, DesiredFiles& files) {
  read_topicctl_meta(document, files);
  document["spec"].allow_only({"acls"});
  for (const YamlField& rule : document["spec"]["acls"].items()) {
    rule.allow_only({"resource", "operations"});
    const YamlField resource = rule.required("resource");
    resource.allow_only({"type", "name", "patternType", "principal", "host", "permission"});
    std::optional<Acl> acl = read_acl_resource(resource, "prefixed");
    const auto principal = read_other_principal(resource, files.state);
    declare_acls(rule,
                 with_subject(std::move(acl), principal, resource["host"], resource["permission"]),
                 files.state);
  }
}

}  // namespace regent
