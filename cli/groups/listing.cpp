#include "admin/wording/wording.h"
#include "cli/groups/common.h"
#include "cli/groups/tables.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

/// The words of a filter's list, in lower case. Without any, every group passes.
Result<std::set<std::string>> given_filter(const Arguments& args, const OptionalTextFlag& flag,
                                           const std::vector<std::string>& valid) {
  const std::string list = args[flag].value_or("");
  std::set<std::string> wanted;
  for (const std::string_view piece : split(list, ',')) {
    const std::string word = lower_case(trim(piece));
    if (std::ranges::count(valid, word, lower_case) == 0) {
      return usage_error("{}: '{}' is not one of {}", flag.name, printable(piece),
                         join(valid, ", "));
    }
    wanted.insert(word);
  }
  return wanted;
}

std::string listing_text(const Context& context, const std::vector<ListedGroup>& groups) {
  const Arguments& args = context.args();
  std::string names;
  std::size_t longest = 15;
  Rows rows;
  for (const ListedGroup& group : groups) {
    names += printable(group.name) + "\n";
    longest = std::max(longest, printable(group.name).size());
    rows.push_back(
        {group.name, capitalised(group.type.value_or("unknown")), group.state.value_or("Unknown")});
  }
  if (!args.has(group_flags::type) && !args.has(group_flags::state)) return names;
  return kafka_table(context,
                     {{"GROUP", longest + 10},
                      {"TYPE", 20, false, args.has(group_flags::type)},
                      {"STATE", 20, false, args.has(group_flags::state)}},
                     std::move(rows));
}

}  // namespace

Result<ExitCode> list_groups(Context& context, const GroupsDialect& dialect) {
  const Arguments& args = context.args();
  std::vector<std::string> valid_states = {
      "Stable",      "Empty", "PreparingRebalance", "CompletingRebalance", "Assigning",
      "Reconciling", "Dead"};
  std::vector<std::string> valid_types = {"Classic", "Consumer", "Share"};
  if (dialect.scope() == GroupScope::readers) {
    valid_states.emplace_back("NotReady");
    valid_types.emplace_back("Streams");
  }
  REGENT_ASSIGN(states, given_filter(args, group_flags::state, valid_states));
  REGENT_ASSIGN(types, given_filter(args, group_flags::type, valid_types));
  REGENT_ASSIGN(access, records_of(context));
  RecordsBackend& records = *access;
  REGENT_ASSIGN(listing, records.list_groups({dialect.scope()}));
  if (!states.empty() &&
      std::ranges::any_of(listing.groups, [](const ListedGroup& group) { return !group.state; })) {
    return fail(ErrorCode::unsupported, "the brokers are too old to list groups by state");
  }
  std::erase_if(listing.groups, [&](const ListedGroup& group) {
    return (!states.empty() && !states.contains(lower_case(*group.state))) ||
           (!types.empty() && !types.contains(group.type.value_or("classic")));
  });
  // A group's name may hold spaces, at which a plain list must not be wrapped.
  const bool names_only = !args.has(group_flags::type) && !args.has(group_flags::state);
  context.write(listing_text(context, listing.groups), names_only && !context.json());
  if (context.json()) context.print_json(group_listing_json(listing));
  return dialect.report_gaps(context, listing.gaps);
}

}  // namespace regent
