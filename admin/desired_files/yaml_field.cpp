#include "admin/desired_files/yaml_field.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "admin/wording/wording.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

bool is_all_digits(std::string_view text) {
  return text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// The digits of a whole number in any decimal notation. It works on the text, because a double
/// would round a number above 2^53.
std::optional<std::string> whole_number_in_digits(std::string text) {
  constexpr std::int64_t largest_exponent = 40;
  const std::string sign = text.starts_with('-') ? "-" : "";
  if (text.starts_with('-') || text.starts_with('+')) text.erase(0, 1);
  if (text.empty() || !is_all_digits(text.substr(0, 1))) return std::nullopt;
  std::erase(text, '_');
  std::optional<std::int64_t> exponent = 0;
  if (const std::size_t mark = text.find_first_of("eE"); mark != std::string::npos) {
    exponent = parse_integer(text.substr(mark + (text[mark + 1] == '+' ? 2 : 1)));
    text.resize(mark);
  }
  if (!exponent || *exponent > largest_exponent || *exponent < -largest_exponent) {
    return std::nullopt;
  }
  std::int64_t shift = *exponent;
  if (const std::size_t point = text.find('.'); point != std::string::npos) {
    text.erase(point, 1);
    shift -= static_cast<std::int64_t>(text.size() - point);
  }
  if (!is_all_digits(text)) return std::nullopt;
  text.erase(0, text.find_first_not_of('0'));
  if (text.empty()) return "0";
  for (; shift < 0 && text.back() == '0'; ++shift) text.pop_back();
  if (shift < 0) return std::nullopt;
  return sign + text + std::string(shift, '0');
}

/// "1.000" and "86.400" are thousands to many who type them, and fractions to YAML.
bool may_have_thousands_point(std::string_view text) {
  const std::size_t point = text.find('.');
  return point >= 1 && point <= 3 && text.size() == point + 4 && !text.starts_with('0') &&
         is_all_digits(text.substr(0, point)) && is_all_digits(text.substr(point + 1));
}

std::string suggestion_among(std::string_view word, const YamlField::Words& words) {
  const auto meant = nearest(word, words);
  return meant ? fmt::format("did you mean {}?", *meant)
               : "write " + in_words(words, words.size(), "or");
}

}  // namespace

std::optional<bool> yaml_boolean(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word == "true" || word == "yes" || word == "on" || word == "y") return true;
  if (word == "false" || word == "no" || word == "off" || word == "n") return false;
  return std::nullopt;
}

YamlField::YamlField(const YamlSource& source, const YamlNode& root)
    : source_(&source), node_(&root), line_(root.line) {}

YamlField YamlField::with(const YamlSource& source) const {
  YamlField same = *this;
  same.source_ = &source;
  return same;
}

YamlField YamlField::child(std::string_view key, const YamlNode* node, std::int32_t line) const {
  YamlField field = *this;
  field.node_ = node;
  field.line_ = line;
  field.key_ = key;
  if (!key.empty()) field.path_ += (path_.empty() ? "" : ".") + printable(key);
  return field;
}

YamlField YamlField::operator[](std::string_view key) const {
  if (node_ == nullptr) return child(key, nullptr, line_);
  for (const auto& [name, value] : node_->entries) {
    if (name->text == key) return child(key, value.get(), name->line);
  }
  return child(key, nullptr, line_);
}

YamlField YamlField::required(std::string_view key) const {
  YamlField field = (*this)[key];
  if (!field.is_present() && (is_map() || is(YamlNode::Kind::null))) {
    field.refuse("is missing; add it");
  }
  return field;
}

void YamlField::report(Error error) const {
  source_->faults->push_back({where(), std::move(error)});
}

void YamlField::refuse(std::string_view problem) const {
  report(fail(ErrorCode::invalid_input, "{} {}", path_.empty() ? "the document" : path_, problem));
}

bool YamlField::expect(YamlNode::Kind kind, std::string_view shape) const {
  if (node_ == nullptr) return false;
  if (!node_->unknown_tag.empty()) {
    refuse(fmt::format("has the tag {}, which cannot be honoured; write the value itself",
                       printable(node_->unknown_tag)));
    return false;
  }
  if (is(kind)) return true;
  if (!is(YamlNode::Kind::null)) {
    refuse(fmt::format("must be {}", shape));
  } else if (kind == YamlNode::Kind::scalar) {
    refuse("has no value; give it one, or remove the line");
  }
  return false;
}

std::vector<YamlField> YamlField::entries() const {
  std::vector<YamlField> fields;
  if (!expect(YamlNode::Kind::map,
              "lines of the form `key: value`, with a space after the colon")) {
    return fields;
  }
  fields.reserve(node_->entries.size());
  for (const auto& [name, value] : node_->entries) {
    fields.push_back(child(name->text, value.get(), name->line));
  }
  return fields;
}

std::vector<YamlField> YamlField::items() const {
  std::vector<YamlField> fields;
  if (!expect(YamlNode::Kind::list, "a list, with `- ` before each item")) return fields;
  fields.reserve(node_->items.size());
  for (const YamlNode::Shared& item : node_->items) {
    fields.push_back(child("", item.get(), item->line));
  }
  return fields;
}

void YamlField::allow_only(const Words& keys) const {
  for (const YamlField& entry : entries()) {
    if (std::ranges::count(keys, entry.key_) > 0) continue;
    const auto meant = nearest(entry.key_, keys);
    entry.refuse(meant ? fmt::format("is not a known field; did you mean {}?", *meant)
                       : fmt::format("is not a known field; remove it or check its indentation. "
                                     "The fields here are {}",
                                     in_words(keys, keys.size())));
  }
}

std::optional<std::string> YamlField::with_variables(std::string_view written) const {
  constexpr std::string_view name_letters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  std::string expanded;
  for (std::size_t dollar = 0; (dollar = written.find('$')) != std::string_view::npos;) {
    expanded += written.substr(0, dollar);
    const bool braced = written.substr(dollar).starts_with("${");
    written.remove_prefix(dollar + (braced ? 2 : 1));
    const std::string name(written.substr(0, written.find_first_not_of(name_letters)));
    written.remove_prefix(name.size());
    if (name.empty() || (braced && !written.starts_with('}'))) {
      refuse("has a $ that is not of the form $NAME or ${NAME}");
      return std::nullopt;
    }
    const std::optional<std::string> value = source_->variables->variable(name);
    if (!value || value->empty()) {
      refuse(fmt::format("uses the variable {}, which is not set; export it", name));
      return std::nullopt;
    }
    expanded += *value;
    written.remove_prefix(braced ? 1 : 0);
  }
  return expanded.append(written);
}

std::optional<std::string> YamlField::text() const {
  if (!expect(YamlNode::Kind::scalar, "one value, not a list or a map")) return std::nullopt;
  if (!node_->is_quoted && (node_->text.starts_with("“") || node_->text.starts_with("‘"))) {
    refuse("is in curly quotes, which YAML takes as part of the value; use \"");
    return std::nullopt;
  }
  return source_->variables != nullptr ? with_variables(node_->text) : node_->text;
}

std::optional<std::string> YamlField::number_or_text() const {
  std::optional<std::string> written = text();
  if (!written) return written;
  std::optional<std::string> digits = whole_number_in_digits(*written);
  if (!digits) return written;
  if (node_->is_quoted) return digits;
  if (written->starts_with('0') && *digits != "0" &&
      written->find_first_of(".eE") == std::string::npos) {
    refuse(fmt::format("is {}, which some YAML readers take for octal; drop the leading zero",
                       *written));
    return std::nullopt;
  }
  if (!may_have_thousands_point(*written)) return digits;
  refuse(
      fmt::format("is {}, which could be {} or a thousand times that; write it without the point",
                  *written, *digits));
  return std::nullopt;
}

std::optional<std::int64_t> YamlField::integer(std::int64_t least, std::int64_t most) const {
  const std::optional<std::string> written = number_or_text();
  if (!written) return std::nullopt;
  const std::optional<std::int64_t> number = parse_integer(*written);
  if (number && *number >= least && *number <= most) return number;
  refuse(fmt::format("must be a whole number from {} to {}, not '{}'", least, most,
                     printable(*written)));
  return std::nullopt;
}

std::optional<double> YamlField::amount() const {
  const std::optional<std::string> written = number_or_text();
  if (!written) return std::nullopt;
  double number = -1;
  const char* end = written->data() + written->size();
  const bool is_whole_text = std::from_chars(written->data(), end, number).ptr == end;
  if (is_whole_text && number >= 0 && std::isfinite(number)) return number;
  refuse(fmt::format("must be a number, 0 or more, not '{}'", printable(*written)));
  return std::nullopt;
}

std::optional<bool> YamlField::flag() const {
  const std::optional<std::string> written = text();
  const std::optional<bool> value = written ? yaml_boolean(*written) : std::nullopt;
  if (written && !value)
    refuse(fmt::format("must be true or false, not '{}'", printable(*written)));
  return value;
}

std::optional<std::size_t> YamlField::choice(const Words& words) const {
  const std::optional<std::string> written = text();
  if (!written) return std::nullopt;
  const auto found = std::ranges::find(words, lower_case(*written), lower_case);
  if (found != words.end()) return static_cast<std::size_t>(found - words.begin());
  refuse(fmt::format("cannot be '{}'; {}", printable(*written), suggestion_among(*written, words)));
  return std::nullopt;
}

}  // namespace regent
