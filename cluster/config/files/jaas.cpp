#include "cluster/config/files/jaas.h"

#include "cluster/base/text.h"

namespace regent {
namespace {

class JaasScanner {
 public:
  explicit JaasScanner(std::string_view text) : rest_(text) {}

  bool at_end() const { return trim(rest_).empty(); }

  bool take(char sign) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  /// Reads a bare or quoted word. None if there is no word, or its closing quote is missing.
  std::optional<std::string> word() {
    for (const char quote : {'"', '\''}) {
      if (take(quote)) return quoted(quote);
    }
    const std::string_view bare = rest_.substr(0, rest_.find_first_of(" \t\r\n=;\"'"));
    rest_.remove_prefix(bare.size());
    return bare.empty() ? std::nullopt : std::optional(std::string(bare));
  }

 private:
  std::optional<std::string> quoted(char quote) {
    std::string text;
    for (std::size_t at = 0; at < rest_.size(); ++at) {
      if (rest_[at] == quote) {
        rest_.remove_prefix(at + 1);
        return text;
      }
      if (rest_[at] == '\\' && at + 1 < rest_.size()) ++at;
      text += rest_[at];
    }
    return std::nullopt;
  }

  std::string_view rest_;
};

}  // namespace

Result<JaasEntry> parse_jaas(std::string_view text) {
  const auto malformed = [](std::string_view what) {
    return fail(ErrorCode::invalid_config,
                "{}; it should read like org.apache.kafka.common.security.plain.PlainLoginModule "
                "required username=\"...\" password=\"...\"; with a \\ at the end of every line "
                "but the last",
                what);
  };
  if (text.find("\u201c") != std::string_view::npos) return malformed("has curly quotes");
  JaasScanner scanner(text);
  const auto module = scanner.word();
  const std::string flag = lower_case(scanner.word().value_or(""));
  if (!module ||
      (flag != "required" && flag != "requisite" && flag != "sufficient" && flag != "optional")) {
    return malformed("does not begin with a login module and \"required\"");
  }
  JaasEntry entry{*module};
  while (!scanner.take(';')) {
    if (scanner.at_end()) return malformed("does not end in ';'");
    const auto name = scanner.word();
    const auto value = name && scanner.take('=') ? scanner.word() : std::nullopt;
    if (!value)
      return malformed(fmt::format("is malformed in option {}", entry.options.size() + 1));
    entry.options[*name] = *value;
  }
  if (!scanner.at_end()) return malformed("goes on after its ';'");
  return entry;
}

}  // namespace regent
