#include "cluster/config/files/jaas.h"

#include <utf8.h>

#include <algorithm>
#include <utility>

#include "cluster/base/text.h"

namespace regent {
namespace {

class JaasScanner {
 public:
  explicit JaasScanner(std::string_view text) : rest_(text), counted_to_(text.begin()) {}

  bool at_end() {
    skip_blanks_and_comments();
    return rest_.empty();
  }

  bool take(char sign) {
    if (at_end() || !rest_.starts_with(sign)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  /// Reads a quoted word, or a bare one up to a blank or one of `ends`. None if there is no word,
  /// or its closing quote is missing.
  std::optional<std::string> word(std::string_view ends = "=;\"'") {
    for (const char quote : {'"', '\''}) {
      if (take(quote)) return quoted(quote);
    }
    const auto end = std::ranges::find_if(rest_, [&](char letter) {
      return static_cast<unsigned char>(letter) <= ' ' || ends.find(letter) != ends.npos;
    });
    const std::string bare(rest_.begin(), end);
    rest_.remove_prefix(bare.size());
    return bare.empty() ? std::nullopt : std::optional(bare);
  }

  /// The line of the next word, from 1.
  std::int64_t line() {
    skip_blanks_and_comments();
    line_ += std::count(std::exchange(counted_to_, rest_.begin()), rest_.begin(), '\n');
    return line_;
  }

  /// A word processor's quotes would otherwise become part of a bare word.
  bool at_curly_quote() {
    return !at_end() && (rest_.starts_with("\u201c") || rest_.starts_with("\u201d"));
  }

 private:
  void skip_blanks_and_comments() {
    while (true) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n\f"), rest_.size()));
      if (!rest_.starts_with("//") && !rest_.starts_with("/*")) return;
      const std::string_view closing = rest_[1] == '/' ? "\n" : "*/";
      const std::size_t end = rest_.find(closing, 2);
      rest_.remove_prefix(end == std::string_view::npos ? rest_.size() : end + closing.size());
    }
  }

  /// Decodes the escape whose first character is at `at`, as Java's StreamTokenizer does, and
  /// leaves `at` on its last.
  std::string escaped(std::size_t& at) const {
    constexpr std::string_view letters = "abfnrtv";
    constexpr std::string_view controls = "\a\b\f\n\r\t\v";
    const auto is_octal = [this](std::size_t place) {
      return place < rest_.size() && rest_[place] >= '0' && rest_[place] <= '7';
    };
    std::string text;
    if (!is_octal(at)) {
      const std::size_t control = letters.find(rest_[at]);
      text += control == std::string_view::npos ? rest_[at] : controls[control];
      return text;
    }
    auto code = static_cast<char32_t>(rest_[at] - '0');
    for (int more = code <= 3 ? 2 : 1; more > 0 && is_octal(at + 1); --more) {
      code = code * 8 + static_cast<char32_t>(rest_[++at] - '0');
    }
    utf8::append(code, text);
    return text;
  }

  std::optional<std::string> quoted(char quote) {
    std::string text;
    for (std::size_t at = 0; at < rest_.size(); ++at) {
      if (rest_[at] == quote) {
        rest_.remove_prefix(at + 1);
        return text;
      }
      text +=
          rest_[at] == '\\' && at + 1 < rest_.size() ? escaped(++at) : std::string(1, rest_[at]);
    }
    return std::nullopt;
  }

  std::string_view rest_;
  std::string_view::const_iterator counted_to_;
  std::int64_t line_ = 1;
};

/// Fills in `entry`, or says what is wrong in words that follow its source.
std::optional<std::string> scan_login_module(JaasScanner& scanner, JaasEntry& entry) {
  const auto module = scanner.word();
  const std::string flag = lower_case(scanner.word().value_or(""));
  if (!module ||
      (flag != "required" && flag != "requisite" && flag != "sufficient" && flag != "optional")) {
    return "does not begin with a login module and \"required\"";
  }
  entry.module = *module;
  while (!scanner.take(';')) {
    if (scanner.at_end() || scanner.take('}')) return "does not end in ';'";
    const auto name = scanner.word();
    const bool has_value = name && scanner.take('=');
    if (scanner.at_curly_quote()) return "has curly quotes";
    const auto value = has_value ? scanner.word() : std::nullopt;
    if (!value) return fmt::format("is malformed in option {}", entry.options.size() + 1);
    entry.options[*name] = *value;
  }
  return std::nullopt;
}

constexpr std::string_view jaas_example =
    "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"...\" "
    "password=\"...\";";

}  // namespace

std::string JaasEntry::option(const std::string& name) const {
  const auto found = options.find(name);
  return found == options.end() ? "" : found->second;
}

Error JaasEntry::blame(std::string_view problem) const {
  return fail(ErrorCode::invalid_config, "{} {}", source, problem);
}

Result<JaasEntry> parse_jaas(std::string_view text, std::string source) {
  JaasScanner scanner(text);
  JaasEntry entry{.source = std::move(source)};
  std::optional<std::string> problem = scan_login_module(scanner, entry);
  if (!problem && !scanner.at_end()) problem = "goes on after its ';'";
  if (!problem) return entry;
  return entry.blame(
      fmt::format("{}; it should read like {} with a \\ at the end of every line but the last",
                  *problem, jaas_example));
}

Result<std::map<std::string, std::vector<JaasEntry>>> parse_jaas_file(std::string_view text,
                                                                      std::string_view file_name) {
  JaasScanner scanner(text);
  const auto malformed = [&](std::string_view what) {
    return fail(ErrorCode::invalid_config, "{}:{}: {}; it should read like KafkaClient {{ {} }};",
                file_name, scanner.line(), what, jaas_example);
  };
  std::map<std::string, std::vector<JaasEntry>> sections;
  while (!scanner.at_end()) {
    const std::optional<std::string> name = scanner.word("{}=;\"'");
    if (!name || !scanner.take('{')) return malformed("this is not the start of a JAAS section");
    if (sections.contains(*name)) {
      return fail(ErrorCode::invalid_config, "{}:{}: there is a second section {}; keep one",
                  file_name, scanner.line(), printable(*name));
    }
    std::vector<JaasEntry>& modules = sections[*name];
    while (!scanner.take('}')) {
      if (scanner.at_end()) return malformed("the section does not end in '};'");
      JaasEntry entry{.source =
                          fmt::format("{}:{}: {}", file_name, scanner.line(), printable(*name))};
      if (const auto problem = scan_login_module(scanner, entry)) {
        return malformed("the login " + *problem);
      }
      modules.push_back(std::move(entry));
    }
    scanner.take(';');
  }
  return sections;
}

}  // namespace regent
