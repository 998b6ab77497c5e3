#include "admin/input/loose_json.h"

namespace regent {
namespace {

Error unexpected(const Scanner& scanner, std::string_view expected, std::string_view fix = {}) {
  if (scanner.at_end()) return scanner.cut_short("its JSON");
  const std::string_view rest = scanner.rest();
  if (rest.starts_with("<<<<<<<") || rest.starts_with("=======")) {
    return scanner.source().error_at(scanner.at(), "this is a merge conflict marker",
                                     "Resolve the conflict first.");
  }
  if (rest.starts_with('$') || rest.starts_with("{{")) {
    fix = "This looks like a variable that was never filled in.";
  }
  return scanner.source().error_at(scanner.at(), fmt::format("expected {} here", expected), fix);
}

/// Moves over what follows an item of the container opened at `opened`, up to the next item or
/// the closing bracket.
Status skip_separator(Scanner& scanner, char closer, TextOffset opened) {
  const TextOffset item_end = scanner.at();
  REGENT_TRY(scanner.skip_blanks());
  const TextOffset separator = scanner.at();
  if (scanner.take(',')) {
    REGENT_TRY(scanner.skip_blanks());
    if (scanner.peek() == closer) scanner.repairs().note(separator, "ignored a trailing comma");
    return {};
  }
  if (scanner.peek() == closer) return {};
  // Never supply a comma between bare numbers ("1 4" may be 14) or where a quote may be missing.
  if ((closer == ']' && scanner.peek() == '{') || (scanner.at_quote() && separator > item_end)) {
    scanner.repairs().note(item_end, "supplied a missing comma");
    return {};
  }
  const SourceText& source = scanner.source();
  const std::string open_bracket =
      fmt::format("the {} on line {}", closer == ']' ? '[' : '{', source.line_of(opened));
  if (scanner.at_end()) return scanner.cut_short(open_bracket);
  const bool wrong_closer = scanner.peek() == ']' || scanner.peek() == '}' || scanner.peek() == ':';
  return unexpected(scanner, fmt::format("a comma or {}", closer),
                    wrong_closer ? fmt::format("Is {} closed where it should be?", open_bracket)
                                 : "A comma or a quote is probably missing just before this.");
}

}  // namespace

LooseKind LooseValue::kind() const { return json_->nodes_[index_].kind; }

TextOffset LooseValue::at() const { return json_->nodes_[index_].at; }

bool LooseValue::is_null() const {
  return kind() == LooseKind::word && (text() == "null" || text() == "None");
}

std::string_view LooseValue::text() const {
  const LooseJson::Node& node = json_->nodes_[index_];
  return {json_->texts_.data() + node.text_start, node.text_size};
}

std::vector<LooseValue> LooseValue::children() const {
  const LooseJson::Node* nodes = json_->nodes_.data();
  std::vector<LooseValue> children;
  children.reserve(8);  // A plan entry's four keys and values.
  for (std::uint32_t child = index_ + 1; child < nodes[index_].after; child = nodes[child].after) {
    children.push_back({*json_, child});
  }
  return children;
}

std::string LooseValue::description() const {
  if (kind() == LooseKind::object) return "an object";
  if (kind() == LooseKind::array) return "a list";
  return is_null() ? "null" : in_quotes(text());
}

Result<LooseValue> LooseJson::parse(Scanner& scanner) {
  const auto index = static_cast<std::uint32_t>(nodes_.size());
  REGENT_TRY(parse_value(scanner, 0));
  return LooseValue(*this, index);
}

Status LooseJson::parse_value(Scanner& scanner, int depth) {
  if (nodes_.size() >= max_values) {
    return scanner.source().error_at(scanner.at(),
                                     fmt::format("the file holds more than {} values", max_values),
                                     "Split it into several files.");
  }
  if (scanner.peek() == '{' || scanner.peek() == '[') return parse_container(scanner, depth + 1);
  return parse_scalar(scanner, "a value");
}

Status LooseJson::parse_scalar(Scanner& scanner, std::string_view expected) {
  Node node{LooseKind::string, scanner.at(), static_cast<std::uint32_t>(nodes_.size() + 1),
            static_cast<std::uint32_t>(texts_.size()), 0};
  if (scanner.peek() == 'u' && scanner.rest().starts_with("u'")) scanner.take('u');  // Python 2
  if (scanner.at_quote()) {
    REGENT_TRY(scanner.read_string(texts_));
  } else {
    const std::string_view word = scanner.read_word();
    if (word.empty()) return unexpected(scanner, expected);
    node.kind = LooseKind::word;
    texts_ += word;
  }
  node.text_size = static_cast<std::uint32_t>(texts_.size()) - node.text_start;
  nodes_.push_back(node);
  return {};
}

Status LooseJson::parse_container(Scanner& scanner, int depth) {
  const TextOffset opened = scanner.at();
  if (depth > max_depth) {
    return scanner.source().error_at(
        opened, fmt::format("the JSON is nested deeper than {} levels", max_depth));
  }
  const bool object = scanner.peek() == '{';
  const char closer = object ? '}' : ']';
  const std::size_t index = nodes_.size();
  nodes_.push_back({object ? LooseKind::object : LooseKind::array, opened, 0, 0, 0});
  scanner.move_to(opened + 1);
  REGENT_TRY(scanner.skip_blanks());
  while (!scanner.take(closer)) {
    REGENT_TRY(object ? parse_member(scanner, depth) : parse_value(scanner, depth));
    REGENT_TRY(skip_separator(scanner, closer, opened));
  }
  nodes_[index].after = static_cast<std::uint32_t>(nodes_.size());
  return {};
}

Status LooseJson::parse_member(Scanner& scanner, int depth) {
  if (scanner.peek() == '{') {
    const bool variable = scanner.source().text[scanner.at() - 1] == '{';
    return unexpected(scanner, "a key",
                      variable ? "This looks like a variable that was never filled in."
                               : "The entry before this one may lack its closing }.");
  }
  REGENT_TRY(parse_scalar(scanner, "a key"));
  if (nodes_.back().kind == LooseKind::word) {
    scanner.repairs().note(nodes_.back().at, "read a key without quotes");
  }
  REGENT_TRY(scanner.skip_blanks());
  if (!scanner.take(':')) {
    return unexpected(scanner, "a colon",
                      "A colon or a quote is probably missing just before this.");
  }
  REGENT_TRY(scanner.skip_blanks());
  return parse_value(scanner, depth);
}

}  // namespace regent
