#pragma once

// Values as people read them.

#include <string>
#include <vector>

#include "cluster/base/time.h"

namespace regent {

std::string format_bytes(std::int64_t bytes);            ///< "512 B", "1.5 GiB"
std::string format_rate(std::int64_t bytes_per_second);  ///< "10.0 MiB/s"
/// Prints the two largest units, in a form that flags accept: "250ms", "45s", "3m20s", "2d4h".
std::string format_duration(Duration duration);

/// `word` as one word of a shell command, quoted only if it needs to be.
std::string shell_word(std::string_view word);

/// Rows as left-aligned columns, two spaces apart; a heading is just the first row. Cells are made
/// printable. Every line starts with `indent` and ends in a newline, with no blanks before it.
std::string format_table(const std::vector<std::vector<std::string>>& rows,
                         std::string_view indent = {});

}  // namespace regent
