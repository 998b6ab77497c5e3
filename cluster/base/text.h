#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace regent {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
/// Splits at every separator, keeping empty pieces; empty text has no pieces.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
/// The first `most` pieces, then "and N more".
std::string join_some(const std::vector<std::string>& pieces, std::size_t most = 5);
/// "1 partition", "3 partitions"; pass `plural` when adding an s will not do.
std::string counted(std::int64_t count, std::string_view noun, std::string_view plural = {});

/// The whole text as a decimal integer.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// Escapes control characters and invalid UTF-8, so that users' text stays text in a log or
/// terminal.
std::string printable(std::string_view text);

/// The candidate that `word` is most likely a misspelling of, if one is close.
std::optional<std::string> nearest(std::string_view word,
                                   const std::vector<std::string>& candidates);

}  // namespace regent
