#include "cluster/base/readable.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cluster/base/text.h"

namespace regent {
namespace {

/// Counts characters, not bytes.
std::size_t cell_width(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

std::string format_bytes(std::int64_t bytes) {
  constexpr std::array units = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  // The bound is just under 1024, since a size above it would print as "1024.0".
  for (; std::abs(size) >= 1023.95; ++unit) size /= 1024;
  return fmt::format("{:.{}f} {}", size, unit == 0 ? 0 : 1, units.at(unit));
}

std::string format_rate(std::int64_t bytes_per_second) {
  return format_bytes(bytes_per_second) + "/s";
}

std::string format_duration(Duration duration) {
  if (duration < 1s) return fmt::format("{}ms", duration.count());
  const std::int64_t seconds = std::chrono::round<std::chrono::seconds>(duration).count();
  constexpr std::array<std::pair<std::int64_t, char>, 4> units = {
      {{86'400, 'd'}, {3600, 'h'}, {60, 'm'}, {1, 's'}}};
  std::size_t at = 0;
  while (seconds < units.at(at).first) ++at;
  std::string text = fmt::format("{}{}", seconds / units.at(at).first, units.at(at).second);
  if (at + 1 == units.size()) return text;
  const std::int64_t rest = seconds % units.at(at).first / units.at(at + 1).first;
  return rest == 0 ? text : fmt::format("{}{}{}", text, rest, units.at(at + 1).second);
}

std::string shell_word(std::string_view word) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/=@%";
  if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) {
    return std::string(word);
  }
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::string format_table(const std::vector<std::vector<std::string>>& rows,
                         std::string_view indent) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t at = 0; at < row.size(); ++at) {
      widths[at] = std::max(widths[at], cell_width(printable(row[at])));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line(indent);
    for (std::size_t at = 0; at < row.size(); ++at) {
      const std::string cell = printable(row[at]);
      line += cell + std::string(widths[at] - cell_width(cell) + 2, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + '\n';
  }
  return text;
}

}  // namespace regent
