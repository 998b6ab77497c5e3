#include <utility>

#include "admin/operations/segment_reading.h"
#include "cli/records/records.h"

namespace regent {
namespace {

constexpr Toggle values_flag{"--values", "Only the values; unescaped, unless stdout is a terminal"};

std::string dump_log_field(const std::optional<ByteView>& bytes) {
  return bytes ? printable(*bytes) : "(null)";
}

std::string dump_log_line(const Record& record) {
  const std::string time =
      record.timestamp < 0 ? "(none)" : to_string(WallTime{Duration{record.timestamp}});
  std::string line = fmt::format("{}\t{}\t{}\t{}", record.offset, time, dump_log_field(record.key),
                                 dump_log_field(record.value));
  for (const RecordHeader& header : record.headers) {
    line += fmt::format("\t{}={}", printable(header.key), dump_log_field(header.value));
  }
  return line;
}

Result<ExitCode> run_dump_log(Context& context) {
  const Arguments& args = context.args();
  if (args.operands().size() != 1) {
    return usage_error("name one segment file, or one folder of them");
  }
  const bool values = args.has(values_flag);
  const bool raw_bytes = values && !Context::stdout_is_terminal();
  std::string pending;
  const Status read = read_segments(args.operands().front(), [&](const Record& record) {
    const ByteView value = record.value.value_or("");
    pending += raw_bytes ? std::string(value) : values ? printable(value) : dump_log_line(record);
    pending += '\n';
    if (std::ssize(pending) >= 64 * kibibyte)
      context.write(std::exchange(pending, {}), /*always=*/true);
  });
  context.write(pending, /*always=*/true);
  REGENT_TRY(read);
  return ExitCode::ok;
}

}  // namespace

Command dump_log_command() {
  return {
      .name = "dump-log",
      .summary = "Print the records in a segment file or folder, such as those set aside",
      .description =
          "One line a record, with tabs between offset, time, key, value and headers. It reads\n"
          "files on this machine, and needs no running broker.",
      .common = {.output = false},
      .flags = {values_flag},
      .operands = "PATH",
      .examples = {"regent dump-log /data/orders-0/00000000000000000000.log",
                   "regent dump-log --values /data/regent-set-aside/orders-0.*"},
      .run = run_dump_log};
}

}  // namespace regent
