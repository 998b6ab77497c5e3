#include "admin/input/scanner.h"

#include <utf8.h>

#include <array>
#include <charconv>

#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr auto unicode_blanks = std::to_array<std::string_view>(
    {"\u00a0", "\u00ad", "\u2002", "\u2003", "\u2007", "\u2009", "\u200a", "\u200b", "\u200c",
     "\u200d", "\u200e", "\u200f", "\u2028", "\u2029", "\u202f", "\u2060", "\u3000", "\ufeff"});

std::size_t unicode_blank_length(std::string_view text) {
  if (text.empty() || static_cast<unsigned char>(text[0]) < 0x80) return 0;
  for (const std::string_view blank : unicode_blanks) {
    if (text.starts_with(blank)) return blank.size();
  }
  return 0;
}

/// A string may be closed by any quote mark of the same family as the one that opened it.
enum class QuoteFamily { double_quote, single, escaped, html };

struct QuoteMark {
  std::string_view mark;
  QuoteFamily family;
  std::string_view repair;
};

constexpr std::string_view typographic_repair = "read typographic quotes as plain ones";
constexpr auto quote_marks = std::to_array<QuoteMark>({
    {"\"", QuoteFamily::double_quote, ""},
    {"'", QuoteFamily::single, "read single quotes as double ones"},
    {"\\\"", QuoteFamily::escaped, "read \\\" as a plain quote"},
    {"&quot;", QuoteFamily::html, "read &quot; as a plain quote"},
    {"\u201c", QuoteFamily::double_quote, typographic_repair},
    {"\u201d", QuoteFamily::double_quote, typographic_repair},
    {"\u201e", QuoteFamily::double_quote, typographic_repair},
    {"\u00ab", QuoteFamily::double_quote, typographic_repair},
    {"\u00bb", QuoteFamily::double_quote, typographic_repair},
    {"\uff02", QuoteFamily::double_quote, typographic_repair},
    {"\u2018", QuoteFamily::single, typographic_repair},
    {"\u2019", QuoteFamily::single, typographic_repair},
});

bool is_word_byte(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') ||
         (byte >= 'A' && byte <= 'Z') || byte == '_' || byte == '.' || byte == '-' || byte == '+';
}

const QuoteMark* quote_mark_starting(std::string_view text) {
  if (text.empty() || is_word_byte(text[0])) return nullptr;
  for (const QuoteMark& quote : quote_marks) {
    if (quote.mark[0] == text[0] && text.starts_with(quote.mark)) return &quote;
  }
  return nullptr;
}

/// Whether the string starting at `text` closes with a plain quote where a JSON value may end. If
/// so, typographic quotes inside it are only text. The source must be NUL-terminated.
bool closes_with_plain_quote(const char* text) {
  for (; *text != '"'; ++text) {
    if (*text == '\\') ++text;
    if (*text == '\0' || *text == '\n') return false;
  }
  do ++text;
  while (*text == ' ' || *text == '\t');
  return *text == ',' || *text == ':' || *text == '}' || *text == ']' || *text == '\n';
}

std::optional<char32_t> escaped_code_unit(std::string_view text) {
  constexpr std::size_t length = 6;
  if (text.size() < length || !text.starts_with("\\u")) return std::nullopt;
  std::uint32_t unit = 0;
  const char* end = text.data() + length;
  if (std::from_chars(text.data() + 2, end, unit, 16).ptr != end) return std::nullopt;
  return unit;
}

}  // namespace

Scanner::Scanner(const SourceText& source, Repairs& repairs)
    : source_(&source),
      repairs_(&repairs),
      begin_(source.text.c_str()),
      next_(begin_),
      end_(begin_ + source.text.size()) {}

bool Scanner::take(char expected) {
  if (*next_ != expected) return false;
  ++next_;
  return true;
}

Status Scanner::skip_blanks() {
  while (true) {
    while (*next_ == ' ' || (*next_ >= '\t' && *next_ <= '\r')) ++next_;
    if (*next_ == '/' || *next_ == '#') {
      REGENT_ASSIGN(skipped, skip_comment());
      if (!skipped) return {};
    } else if (!skip_decoration()) {
      return {};
    }
  }
}

Result<bool> Scanner::skip_comment() {
  const std::string_view text = rest();
  std::size_t length = 0;
  if (text.starts_with("/*")) {
    length = text.find("*/", 2);
    if (length == std::string_view::npos) {
      return source_->error_at(at(), "this comment never ends", "Close it with */.");
    }
    length += 2;
  } else if (text.starts_with("//") || text.starts_with('#')) {
    length = std::min(text.find('\n'), text.size());
  } else {
    return false;
  }
  repairs_->note(at(), "ignored a comment");
  next_ += length;
  return true;
}

bool Scanner::skip_decoration() {
  std::size_t length = 0;
  if (*next_ == '>' && (next_ == begin_ || next_[-1] == '\n')) {
    repairs_->note(at(), "ignored the \">\" of quoted text");
    length = std::min(rest().find_first_not_of("> "), rest().size());
  } else if (*next_ == '\x1b' && next_[1] == '[') {
    const std::size_t last = rest().find_first_not_of("0123456789;", 2);
    if (last == std::string_view::npos || next_[last] != 'm') return false;
    repairs_->note(at(), "ignored a terminal colour code");
    length = last + 1;
  } else if (static_cast<unsigned char>(*next_) >= 0x80) {
    length = unicode_blank_length(rest());
    if (length > 0) repairs_->note(at(), "read a non-breaking or invisible space as a plain one");
  }
  next_ += length;
  return length > 0;
}

bool Scanner::at_quote() const { return *next_ == '"' || quote_mark_starting(rest()) != nullptr; }

Status Scanner::read_string(std::string& text) {
  const TextOffset start = at();
  const QuoteMark& opening = *quote_mark_starting(rest());
  next_ += opening.mark.size();
  const bool plain = opening.repair.empty() && closes_with_plain_quote(next_);
  while (true) {
    const char* run = next_;
    while (is_word_byte(*next_)) ++next_;
    text.append(run, static_cast<std::size_t>(next_ - run));
    if (plain && take('"')) return {};
    const QuoteMark* closing = plain ? nullptr : quote_mark_starting(rest());
    if (closing != nullptr && closing->family == opening.family) {
      const std::string_view repair = opening.repair.empty() ? closing->repair : opening.repair;
      if (!repair.empty()) repairs_->note(start, repair);
      next_ += closing->mark.size();
      return {};
    }
    if (at_end() || (*next_ == '\n' && trim(rest()).empty())) return cut_short("a string");
    if (*next_ == '\n') {
      return source_->error_at(start, "this string is not closed on its line",
                               "Add the closing quote, or join the line with the next if a "
                               "terminal or mail program broke it.");
    }
    if (*next_ == '\\') {
      REGENT_TRY(read_escape(text));
    } else {
      text += *next_++;
    }
  }
}

Status Scanner::read_escape(std::string& text) {
  constexpr std::string_view letters = "\"'\\/bfnrt";
  constexpr std::string_view meanings = "\"'\\/\b\f\n\r\t";
  if (const std::size_t index = letters.find(next_[1]); index != std::string_view::npos) {
    text += meanings[index];
    next_ += 2;
    return {};
  }
  std::optional<char32_t> point = escaped_code_unit(rest());
  if (!point) {
    return source_->error_at(at(), "this backslash starts no escape that JSON has",
                             "Remove it, or write \\\\ for a backslash.");
  }
  next_ += 6;
  if (*point >= 0xd800 && *point <= 0xdfff) {
    const char32_t low = escaped_code_unit(rest()).value_or(0);
    const bool paired = *point < 0xdc00 && low >= 0xdc00 && low <= 0xdfff;
    if (paired) next_ += 6;
    point = paired ? 0x10000 + ((*point - 0xd800) << 10) + (low - 0xdc00) : 0xfffd;
  }
  utf8::append(*point, text);
  return {};
}

std::string_view Scanner::read_word() {
  const char* start = next_;
  while (is_word_byte(*next_)) ++next_;
  return {start, static_cast<std::size_t>(next_ - start)};
}

Error Scanner::cut_short(std::string_view inside) const {
  const auto last = static_cast<TextOffset>(source_->text.find_last_not_of(" \t\n") + 1);
  return source_->error_at(last, fmt::format("the file ends inside {}", inside),
                           "It looks cut short: save or copy the whole of it again.");
}

std::string_view trim_unicode(std::string_view text) {
  while (true) {
    text = trim(text);
    const std::size_t size = text.size();
    text.remove_prefix(unicode_blank_length(text));
    if (!text.empty() && static_cast<unsigned char>(text.back()) >= 0x80) {
      for (const std::string_view blank : unicode_blanks) {
        if (text.ends_with(blank)) text.remove_suffix(blank.size());
      }
    }
    if (text.size() == size) return text;
  }
}

}  // namespace regent
