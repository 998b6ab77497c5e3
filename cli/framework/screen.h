#pragma once

// Output as a person at a terminal gets it. Commands write plain lines, which a pipe receives
// untouched. For a terminal, Context passes them through lay_out().

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace regent {

struct Screen {
  std::size_t width = 80;
  bool colour = false;   ///< False under NO_COLOR and TERM=dumb.
  bool redraws = false;  ///< Whether it takes escape sequences at all. False under TERM=dumb.
};

/// The terminal behind a file descriptor, as wide as it is now. None for a pipe or a file.
std::optional<Screen> screen_of(int descriptor);

enum class Tone { bad, warning, note, good, command, heading };

/// `text` in that colour, if there is a screen and it has colours.
std::string paint(const std::optional<Screen>& screen, Tone tone, std::string_view text);

/// Fits text to the screen, and colours it. It never drops or splits a word.
///
/// - A line that begins with a known label, such as "CRITICAL" or "Error:", gets its colour.
/// - Prose wraps at spaces, under a hanging indent.
/// - A command to paste runs from "regent" to the end of its line, and stays one line. It must
///   begin the line, or follow a colon or two spaces. Text in backticks is not broken either.
/// - Consecutive lines whose columns line up, as format_table() makes them, are a table. What does
///   not fit is wrapped in the last column, or else continued below.
/// - JSON, and lines with a tab or a carriage return, are left alone.
std::string lay_out(std::string_view text, const Screen& screen);

}  // namespace regent
