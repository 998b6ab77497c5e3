#include "cli/groups/common.h"

#include "admin/input/offset_files.h"
#include "cli/groups/tables.h"

namespace regent {
namespace {

std::string reset_summary(const GroupReset& reset) {
  std::int64_t skipped = 0;
  std::int64_t replayed = 0;
  std::int64_t uncommitted = 0;
  for (const OffsetChange& change : reset.changes) {
    skipped += change.skipped().value_or(0);
    replayed += change.replayed().value_or(0);
    uncommitted += change.from ? 0 : 1;
  }
  const std::string group = printable(reset.group);
  if (uncommitted == std::ssize(reset.changes)) {
    return fmt::format("Group '{}' has committed nothing here before.", group);
  }
  const std::string others = fmt::format(", not counting {} in which it has not committed",
                                         counted(uncommitted, "partition"));
  return fmt::format("By this reset, group '{}' skips {} and reads {} again{}.", group,
                     counted(skipped, "record"), replayed, uncommitted > 0 ? others : "");
}

}  // namespace

std::string reset_remark(const OffsetChange& change) {
  if (change.asked_for) {
    return fmt::format(
        "{} is {}", *change.asked_for,
        *change.asked_for > change.to ? "past the log's end" : "before the log's start");
  }
  return change.no_record_since ? "no record is that late, so to the log's end" : "";
}

void GroupsDialect::note_reset_cost(Context& context, const GroupReset& reset) const {
  Rows rows = {{"PARTITION", "FROM", "TO", "SKIPS", "REPLAYS", "NEW LAG", ""}};
  for (const OffsetChange& change : reset.changes) {
    rows.push_back({to_string(change.partition), number_or_dash(change.from),
                    std::to_string(change.to), number_or_dash(change.skipped()),
                    number_or_dash(change.replayed()), std::to_string(change.log.end - change.to),
                    reset_remark(change)});
  }
  if (reset.changes.empty()) return;
  context.write_note(reset_summary(reset) + "\n" + format_table(rows, "  "));
}

void print_new_offsets(Context& context, const GroupResets& resets) {
  const bool one_group = context.args()[group_flags::group].size() == 1;
  ResetFile file;
  Rows rows;
  for (const GroupReset& reset : resets) {
    for (const OffsetChange& change : reset.changes) {
      file.offsets[one_group ? "" : reset.group][change.partition] = change.to;
      rows.push_back({reset.group, change.partition.topic,
                      std::to_string(change.partition.partition), std::to_string(change.to)});
    }
  }
  if (context.has(group_flags::export_csv))
    return context.write(file.to_csv() + "\n", !context.json());
  context.write("\n");
  if (resets.empty()) return;
  context.write(kafka_table(context,
                            {{"GROUP", 30}, {"TOPIC", 30}, {"PARTITION", 10}, {"NEW-OFFSET", 15}},
                            std::move(rows)));
}

ResetFile old_offsets(const GroupResets& resets) {
  ResetFile file;
  for (const GroupReset& reset : resets) {
    for (const OffsetChange& change : reset.changes) {
      if (change.from) file.offsets[reset.group][change.partition] = *change.from;
    }
  }
  return file;
}

}  // namespace regent
