#include <cctype>

#include "cli/access/acls.h"

namespace regent {
namespace {

std::string java_constant(std::string_view name) {
  std::string text(name);
  for (char& letter : text) letter = static_cast<char>(std::toupper(letter));
  return text;
}

/// The operations of the ACLs that differ in nothing else, under one of them.
std::map<Acl, std::vector<std::string>> operations_by_entry(const std::vector<Acl>& acls) {
  std::map<Acl, std::vector<std::string>> entries;
  for (const Acl& acl : acls) {
    Acl entry = acl;
    entry.operation = AclOperation::all;
    entries[entry].push_back(title_of(acl.operation));
  }
  return entries;
}

}  // namespace

std::string kafka_pattern_text(ResourceKind kind, std::string_view name, std::string_view type) {
  return fmt::format("ResourcePattern(resourceType={}, name={}, patternType={})",
                     java_constant(name_of(kind)), printable(name), java_constant(type));
}

std::string kafka_pattern_text(const Acl& acl) {
  return kafka_pattern_text(acl.resource_type, acl.name, name_of(acl.pattern_type));
}

std::string kafka_entry_text(const Acl& acl) {
  return fmt::format("(principal={}, host={}, operation={}, permissionType={})",
                     printable(acl.principal), printable(acl.host),
                     java_constant(name_of(acl.operation)), java_constant(name_of(acl.permission)));
}

std::string kafka_acl_lines(const std::vector<Acl>& acls) {
  std::string text;
  std::string previous;
  for (const Acl& acl : acls) {
    const std::string pattern = kafka_pattern_text(acl);
    if (pattern != previous) {
      text += fmt::format("{}Current ACLs for resource `{}`:\n", text.empty() ? "" : "\n", pattern);
    }
    previous = pattern;
    text += fmt::format("\t{}\n", kafka_entry_text(acl));
  }
  return text.empty() ? text : text + '\n';
}

std::string acl_table(const std::vector<Acl>& acls, std::string_view indent) {
  Rows rows{{"RESOURCE", "PRINCIPAL", "HOST", "PERMISSION", "OPERATIONS"}};
  for (const auto& [entry, operations] : operations_by_entry(acls)) {
    rows.push_back({describe_pattern(entry.resource_type, entry.pattern_type, entry.name),
                    entry.principal, entry.host, std::string(name_of(entry.permission)),
                    join(operations, ", ")});
  }
  return format_table(rows, indent);
}

std::vector<std::string> acl_commands(const FlagSpec& action, const std::vector<Acl>& acls) {
  using namespace acl_flags;
  std::vector<std::string> commands;
  for (const auto& [entry, operations] : operations_by_entry(acls)) {
    std::string command = fmt::format("regent acls {}", action.name);
    const auto add_flag = [&](const FlagSpec& flag, const std::string& value) {
      command += fmt::format(" {} {}", flag.name, shell_word(printable(value)));
    };
    if (const RepeatedFlag* flag = flag_for_resource(entry.resource_type)) {
      add_flag(*flag, entry.name);
    } else {
      command += " --cluster";
    }
    if (entry.pattern_type == PatternType::prefixed) add_flag(pattern_type, "prefixed");
    const bool allows = entry.permission == AclPermission::allow;
    add_flag(allows ? allow_principal : deny_principal, entry.principal);
    if (entry.host != acl_wildcard) add_flag(allows ? allow_host : deny_host, entry.host);
    for (const std::string& title : operations) add_flag(operation, title);
    commands.push_back(std::move(command));
  }
  return commands;
}

}  // namespace regent
