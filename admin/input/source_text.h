#pragma once

#include <cstdint>
#include <string>

#include "cluster/base/result.h"

namespace regent {

/// A byte offset into a SourceText, which max_saved_text_bytes keeps within 32 bits.
using TextOffset = std::uint32_t;

/// A decoded file, kept so that messages can point into it.
struct SourceText {
  std::string name;  ///< Printable.
  std::string text;  ///< As decode_saved_text gives it.

  /// Lines and columns count from 1, and columns count characters.
  std::size_t line_of(TextOffset at) const;
  std::string place(TextOffset at) const;  ///< "plan.json:3:13"

  /// The place and cause, the source around `at` over a caret, and the fix if there is one.
  Error error_at(TextOffset at, std::string_view cause, std::string_view fix = {},
                 ErrorCode code = ErrorCode::invalid_input) const;
};

Result<SourceText> read_source_text(const std::string& path);

}  // namespace regent
