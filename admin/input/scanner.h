#pragma once

#include "admin/input/repairs.h"
#include "admin/input/source_text.h"

namespace regent {

/// Reads the blanks, strings and words of JSON that has been through an editor, a chat window or
/// a shell. It refers to its source and its Repairs, which must outlive it.
class Scanner {
 public:
  Scanner(const SourceText& source, Repairs& repairs);

  const SourceText& source() const { return *source_; }
  Repairs& repairs() const { return *repairs_; }

  TextOffset at() const { return static_cast<TextOffset>(next_ - begin_); }
  bool at_end() const { return next_ == end_; }
  /// The next character, or zero at the end.
  char peek() const { return *next_; }
  std::string_view rest() const { return {next_, static_cast<std::size_t>(end_ - next_)}; }
  void move_to(TextOffset at) { next_ = begin_ + at; }
  bool take(char expected);

  /// Skips blanks of every kind, comments, terminal colours and the "> " of a quoted mail.
  Status skip_blanks();

  bool at_quote() const;
  /// Appends the string that starts here to `text`, without quotes or escapes.
  Status read_string(std::string& text);
  /// A number, a literal or an unquoted name; empty if none starts here.
  std::string_view read_word();

  /// The error for a file that ends early. It points at the end of the last line with text.
  Error cut_short(std::string_view inside) const;

 private:
  Result<bool> skip_comment();
  bool skip_decoration();
  Status read_escape(std::string& text);

  const SourceText* source_;
  Repairs* repairs_;
  const char* begin_;
  const char* next_;
  const char* end_;
};

/// Without blanks at either end, including non-breaking and zero-width ones.
std::string_view trim_unicode(std::string_view text);

}  // namespace regent
