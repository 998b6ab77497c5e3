#include "admin/input/source_text.h"

#include <algorithm>

#include "cluster/base/text.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

/// Kafka prints a whole plan on one line, so an excerpt shows only this much around the caret.
constexpr std::size_t excerpt_bytes_before = 60;
constexpr std::size_t excerpt_bytes_after = 40;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

std::size_t count_characters(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

std::string_view line_before(std::string_view text, TextOffset at) {
  const std::string_view before = text.substr(0, at);
  return before.substr(before.rfind('\n') + 1);
}

std::string excerpt_text(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '\t', ' ');
  return printable(spaced);
}

std::string excerpt_before(std::string_view before) {
  if (before.size() <= excerpt_bytes_before) return excerpt_text(before);
  std::size_t start = before.size() - excerpt_bytes_before;
  while (start < before.size() && continues_character(before[start])) ++start;
  return "..." + excerpt_text(before.substr(start));
}

std::string excerpt_after(std::string_view after, std::size_t room) {
  if (after.size() <= room) return excerpt_text(after);
  while (room > 0 && continues_character(after[room])) --room;
  return excerpt_text(after.substr(0, room)) + "...";
}

}  // namespace

std::size_t SourceText::line_of(TextOffset at) const {
  return 1 +
         static_cast<std::size_t>(std::ranges::count(std::string_view(text).substr(0, at), '\n'));
}

std::string SourceText::place(TextOffset at) const {
  return fmt::format("{}:{}:{}", name, line_of(at), 1 + count_characters(line_before(text, at)));
}

Error SourceText::error_at(TextOffset at, std::string_view cause, std::string_view fix,
                           ErrorCode code) const {
  const std::string_view before = line_before(text, at);
  const std::string_view rest = std::string_view(text).substr(at);
  const std::size_t room =
      excerpt_bytes_after + excerpt_bytes_before - std::min(before.size(), excerpt_bytes_before);
  const std::string left = excerpt_before(before);
  const std::string gutter = fmt::format("{:5}", line_of(at));
  std::string message =
      fmt::format("{}: {}\n{} | {}{}\n{:{}} | {:{}}^", place(at), printable(cause), gutter, left,
                  excerpt_after(rest.substr(0, rest.find('\n')), room), "", gutter.size(), "",
                  count_characters(left));
  if (!fix.empty()) message += "\n  " + printable(fix);
  return {code, std::move(message)};
}

Result<SourceText> read_source_text(const std::string& path) {
  REGENT_ASSIGN(text, read_saved_text(path));
  return SourceText{saved_file_name(path), std::move(text)};
}

}  // namespace regent
