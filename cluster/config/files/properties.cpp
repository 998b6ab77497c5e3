#include "cluster/config/files/properties.h"

#include <utf8.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>

#include "cluster/base/text.h"
#include "cluster/base/text_decoding.h"

namespace regent {
namespace {

/// Also drops what copying from a web page, or joining files, leaves unseen at either end: no-break
/// and zero-width spaces, and byte order marks.
std::string_view trim_unseen(std::string_view text) {
  constexpr std::array<std::string_view, 3> unseen{"\u00a0", "\u200b", "\ufeff"};
  while (true) {
    text = trim(text);
    const std::size_t size = text.size();
    for (const std::string_view mark : unseen) {
      if (text.starts_with(mark)) text.remove_prefix(mark.size());
      if (text.ends_with(mark)) text.remove_suffix(mark.size());
    }
    if (text.size() == size) return text;
  }
}

/// Java defines the format as Latin-1, and other Kafka clients write it in UTF-8.
std::string line_as_utf8(std::string_view line) {
  if (utf8::is_valid(line)) return std::string(line);
  std::string text;
  for (const unsigned char latin1 : line) utf8::append(latin1, text);
  return text;
}

bool continues_on_next_line(std::string_view line) {
  const std::size_t kept = line.find_last_not_of('\\') + 1;
  return (line.size() - kept) % 2 == 1;
}

/// Removes the four digits of a \u escape from the front of `text`.
std::optional<char32_t> take_code_unit(std::string_view& text) {
  constexpr std::size_t digits = 4;
  if (text.size() < digits) return std::nullopt;
  std::uint32_t unit = 0;
  const char* begin = std::to_address(text.begin());
  const char* end = begin + digits;
  if (std::from_chars(begin, end, unit, 16).ptr != end) return std::nullopt;
  text.remove_prefix(digits);
  return unit;
}

std::optional<char32_t> take_code_point(std::string_view& text) {
  const std::optional<char32_t> first = take_code_unit(text);
  if (!first || *first < 0xd800 || *first > 0xdfff) return first;
  if (*first >= 0xdc00 || !text.starts_with("\\u")) return std::nullopt;
  text.remove_prefix(2);
  const std::optional<char32_t> second = take_code_unit(text);
  if (!second || *second < 0xdc00 || *second > 0xdfff) return std::nullopt;
  return 0x10000 + ((*first - 0xd800) << 10) + (*second - 0xdc00);
}

constexpr std::string_view escape_letters = "tnrf";
constexpr std::string_view escaped_controls = "\t\n\r\f";

std::optional<std::string> unescape_property(std::string_view text) {
  std::string plain;
  const auto take = [&] {
    const char letter = text.front();
    text.remove_prefix(1);
    return letter;
  };
  while (!text.empty()) {
    const char letter = take();
    if (letter != '\\') {
      plain += letter;
    } else if (text.starts_with('u')) {
      take();
      const std::optional<char32_t> code_point = take_code_point(text);
      // A zero would cut a path or a name short wherever the system reads it.
      if (!code_point || *code_point == 0) return std::nullopt;
      utf8::append(*code_point, plain);
    } else if (!text.empty()) {
      const char escaped = take();
      const std::size_t control = escape_letters.find(escaped);
      plain += control == std::string_view::npos ? escaped : escaped_controls[control];
    }
  }
  return std::string(trim_unseen(plain));
}

std::string escape_property(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) {
    const std::size_t control = escaped_controls.find(letter);
    if (control != std::string_view::npos) {
      escaped += {'\\', escape_letters[control]};
    } else {
      if (special.find(letter) != std::string_view::npos) escaped += '\\';
      escaped += letter;
    }
  }
  return escaped;
}

Result<Property> split_property(std::string_view entry, int line, std::string_view file_name) {
  constexpr std::string_view key_ends = "=: \t\f";
  std::size_t end = 0;
  while (end < entry.size() && key_ends.find(entry[end]) == std::string_view::npos) {
    end += entry[end] == '\\' ? 2 : 1;
  }
  end = std::min(end, entry.size());
  std::string_view rest = trim_unseen(entry.substr(end));
  if (rest.starts_with('=') || rest.starts_with(':')) rest.remove_prefix(1);
  const std::optional<std::string> key = unescape_property(entry.substr(0, end));
  const std::optional<std::string> value = unescape_property(rest);
  if (key && value) return Property{*key, *value, line};
  return fail(ErrorCode::invalid_config,
              "{}:{}: {} has a malformed \\uXXXX escape; write a backslash as \\\\", file_name,
              line, printable(entry.substr(0, end)));
}

}  // namespace

Result<std::vector<Property>> parse_properties(std::string_view bytes, std::string_view file_name) {
  const Result<std::string> text = decode_saved_text(bytes);
  if (!text) return fail(ErrorCode::invalid_config, "{} {}", file_name, text.error().message);
  const std::vector<std::string_view> lines = split(*text, '\n');
  std::vector<Property> properties;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    std::string entry(trim_unseen(line_as_utf8(lines[at])));
    if (entry.empty() || entry.starts_with('#') || entry.starts_with('!')) continue;
    const int first_line = static_cast<int>(at + 1);
    while (continues_on_next_line(entry)) {
      entry.pop_back();
      if (at + 1 < lines.size()) entry += trim_unseen(line_as_utf8(lines[++at]));
    }
    if (entry.empty()) continue;
    REGENT_ASSIGN(property, split_property(entry, first_line, file_name));
    properties.push_back(std::move(property));
  }
  return properties;
}

std::string property_line(std::string_view key, std::string_view value) {
  return fmt::format("{}={}\n", escape_property(key, "\\=: #!"), escape_property(value, "\\"));
}

}  // namespace regent
