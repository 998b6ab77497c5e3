#include "admin/input/offset_files.h"
#include "admin/records/documents.h"
#include "cli/framework/connection.h"
#include "cli/records/records.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

constexpr RequiredTextFlag offset_json_file_flag{
    "--offset-json-file", "FILE", "The first offset to keep in each partition; - is stdin"};

using NewStarts = Answers<TopicPartition, Offset>;

void note_deletion_cost(Context& context, const RecordDeletions& deletions,
                        const UnreadRecords& unread) {
  Rows rows = {{"PARTITION", "START", "NEW START", "DELETES", "KEEPS"}};
  for (const auto& [partition, deletion] : deletions) {
    rows.push_back({to_string(partition), std::to_string(deletion.log.start),
                    std::to_string(deletion.before), std::to_string(deletion.count()),
                    std::to_string(deletion.log.end - deletion.before)});
  }
  context.explain("{}", trim(format_table(rows)));
  for (const auto& [group, count] : unread.totals()) {
    context.warn("group '{}' has not yet read {}{} of these records", printable(group),
                 unread.upper_bounds.contains(group) ? "up to " : "", count);
  }
  for (const Error& gap : unread.gaps()) {
    context.warn("not every group's position is known: " + gap.message);
  }
}

void print_new_starts(Context& context, const DeleteRecordsDialect& dialect,
                      const NewStarts& starts) {
  std::string lines = "Executing records delete operation\nRecords delete operation completed:\n";
  for (const auto& [partition, start] : starts) {
    lines += fmt::format("partition: {}\t", printable(to_string(partition)));
    lines += start ? fmt::format("low_watermark: {}\n", *start)
                   : fmt::format("error: {}\n", dialect.describe(start.error()));
  }
  context.write(lines);
}

}  // namespace

Result<ExitCode> run_delete_records(Context& context, const DeleteRecordsDialect& dialect) {
  REGENT_ASSIGN(source, read_source_text(context.args()[offset_json_file_flag]));
  REGENT_ASSIGN(file, parse_deletion_file(std::move(source)));
  for (const std::string& repair : file.notes) context.note("{}", repair);
  REGENT_ASSIGN(access, records_of(context));
  RecordsBackend& records = *access;

  const auto plan = plan_record_deletion(records, file.before);
  const std::map<TopicPartition, Error> impossible = failures_in(plan);
  if (dialect.all_or_nothing()) REGENT_TRY(require_possible(plan));
  RecordDeletions deletions;
  std::int64_t total = 0;
  for (const auto& [partition, deletion] : plan) {
    if (deletion) total += deletions.emplace(partition, *deletion).first->second.count();
  }
  const UnreadRecords unread = count_unread(records, deletions);
  note_deletion_cost(context, deletions, unread);
  if (total > 0) {
    REGENT_TRY(context.confirm(fmt::format("This deletes {} for good.", counted(total, "record")),
                               record_deletion_json(deletions, unread, {}, context.dry_run())));
  }

  NewStarts starts;
  if (context.dry_run()) {
    context.print("Would delete {}.", counted(total, "record"));
    context.note("Dry run: nothing was changed.");
  } else {
    starts = records.delete_records(deletions);
    starts.insert(impossible.begin(), impossible.end());
    print_new_starts(context, dialect, starts);
  }
  const Json document = record_deletion_json(deletions, unread, starts, context.dry_run());
  if (const auto failures = failures_in(starts); !failures.empty() && dialect.all_or_nothing()) {
    return context.report({ErrorCode::failed, joined_by_cause(failures).message}, document);
  }
  return context.succeed(document);
}

Command delete_records_command() {
  return {
      .name = "delete-records",
      .summary = "Delete partitions' records before an offset",
      .description =
          "It shows how many records would go, and which groups have not read them yet, and then\n"
          "needs --yes. An offset of -1 stands for all. The file looks like this:\n"
          R"(  {"partitions": [{"topic": "orders", "partition": 0, "offset": 100}]})",
      .common = {.cluster = true, .dry_run = true, .yes = true},
      .flags = {offset_json_file_flag},
      .examples = {"regent delete-records --offset-json-file offsets.json --dry-run",
                   "regent delete-records --offset-json-file offsets.json --yes"},
      .run = [](Context& context) { return run_delete_records(context, {}); }};
}

}  // namespace regent
