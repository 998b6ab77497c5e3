#pragma once

// The parts of lay_out(), which screen.cpp and screen_tables.cpp share.

#include <span>
#include <vector>

#include "cli/framework/screen.h"

namespace regent {

/// Characters, without escape sequences.
std::size_t shown_width(std::string_view text);

/// Breaks `text`, which begins at `column`, at spaces. Its further lines are indented by `indent`.
std::string wrap_words(std::string_view text, std::size_t column, std::size_t indent,
                       std::size_t width);

/// Whether all of `text` is a command to paste.
bool is_pasted_command(std::string_view text);

struct FittedTable {
  std::size_t lines_taken = 0;  ///< Zero if there is no table.
  std::string text;             ///< Without a final newline.
};

/// Lays out the table that `lines` begin with.
FittedTable fit_leading_table(std::span<const std::string_view> lines, const Screen& screen);

}  // namespace regent
