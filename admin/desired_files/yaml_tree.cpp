#include "admin/desired_files/yaml_tree.h"

#include <yaml-cpp/emitterstyle.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "cluster/base/text.h"

namespace regent {
namespace {

/// yaml-cpp holds all the tokens of a bracketed value in memory before it reports the first.
constexpr std::int64_t most_flow_punctuation = 1'000'000;

/// yaml-cpp takes the end of the file for the end of a quoted value.
bool has_unclosed_quote(std::string_view rest) {
  if (!rest.starts_with('"') && !rest.starts_with('\'')) return false;
  const char quote = rest.front();
  for (std::size_t at = 1; at < rest.size(); ++at) {
    const bool escapes = quote == '"' ? rest[at] == '\\' : rest.substr(at, 2) == "''";
    if (escapes) {
      ++at;
    } else if (rest[at] == quote) {
      return false;
    }
  }
  return true;
}

/// Stops the parser by throwing, as yaml-cpp's own errors do.
class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(const std::string& file, std::string_view text, FileFaults& faults)
      : file_(file), text_(text), faults_(faults) {}

  std::vector<YamlNode::Shared> documents;

  void OnDocumentStart(const YAML::Mark& mark) override {
    // On a stray comma yaml-cpp reports empty documents for ever.
    if (std::exchange(document_start_, mark.pos) == mark.pos) {
      throw YAML::ParserException(mark, "nothing can begin with this character");
    }
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add({start(YamlNode::Kind::null, mark, "?")}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    if (tag == "!" &&
        has_unclosed_quote(text_.substr(std::min<std::size_t>(mark.pos, text_.size())))) {
      throw YAML::ParserException(mark, "this quote is never closed");
    }
    const auto node = start(YamlNode::Kind::scalar, mark, tag);
    node->text = value;
    add({node, 1 + std::ssize(value) / 8}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw YAML::ParserException(mark, "an alias holds itself");
    aliased_weight_ += found->second.weight;
    if (aliased_weight_ > most_aliased_weight) {
      throw YAML::ParserException(
          mark, fmt::format("its aliases stand for more than {} values", most_aliased_weight));
    }
    check_depth(mark, found->second.height);
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    check_depth(mark, 1);
    open_.push_back({{start(YamlNode::Kind::list, mark, tag)}, anchor});
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    check_depth(mark, 1);
    open_.push_back({{start(YamlNode::Kind::map, mark, tag)}, anchor});
  }
  void OnMapEnd() override { close(); }

 private:
  /// A node, and its size with every alias written out.
  struct Built {
    std::shared_ptr<YamlNode> node;
    std::int64_t weight = 1;
    int height = 0;
  };
  struct Open {
    Built built;
    YAML::anchor_t anchor = YAML::NullAnchor;
  };

  static std::shared_ptr<YamlNode> start(YamlNode::Kind kind, const YAML::Mark& mark,
                                         const std::string& tag) {
    auto node = std::make_shared<YamlNode>(YamlNode{.kind = kind, .line = mark.line + 1});
    constexpr std::string_view standard = "tag:yaml.org,2002:";
    const std::string type = tag.starts_with(standard) ? tag.substr(standard.size()) : tag;
    node->is_quoted = type == "!" || type == "str";
    constexpr std::string_view plain[] = {"?", "", "int", "float", "bool", "map", "seq"};
    if (!node->is_quoted && std::ranges::count(plain, type) == 0) node->unknown_tag = type;
    return node;
  }

  void check_depth(const YAML::Mark& mark, int more) const {
    if (std::ssize(open_) + more <= deepest_yaml_nesting) return;
    throw YAML::ParserException(
        mark, fmt::format("it is nested more than {} deep", deepest_yaml_nesting));
  }

  void add(const Built& built, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = built;
    if (open_.empty()) {
      if (built.node->kind != YamlNode::Kind::null) documents.push_back(built.node);
      return;
    }
    Built& parent = open_.back().built;
    parent.node->items.push_back(built.node);
    parent.weight += built.weight;
    parent.height = std::max(parent.height, built.height + 1);
  }

  void close() {
    const Open closed = std::move(open_.back());
    open_.pop_back();
    if (closed.built.node->kind == YamlNode::Kind::map) pair_up(*closed.built.node);
    add(closed.built, closed.anchor);
  }

  /// A map's own keys beat merged ones, and an earlier merge beats a later one.
  void pair_up(YamlNode& map) {
    const std::vector<YamlNode::Shared> flat = std::exchange(map.items, {});
    std::map<std::string_view, std::int32_t> lines;
    std::vector<YamlNode::Shared> merged;
    for (std::size_t at = 0; at + 1 < flat.size(); at += 2) {
      const YamlNode& key = *flat[at];
      const YamlNode::Shared& value = flat[at + 1];
      if (key.kind != YamlNode::Kind::scalar) {
        refuse(key, "a key must be text. If this is a template, pipe what it renders to --file -");
      } else if (const auto [first, is_new] = lines.emplace(key.text, key.line); !is_new) {
        const bool starts_document =
            open_.empty() && (key.text == "apiVersion" || key.text == "kind" || key.text == "meta");
        refuse(key,
               fmt::format("{} is given twice, first on line {}; {}", printable(key.text),
                           first->second,
                           starts_document ? "put a line of --- between documents" : "keep one"));
      } else if (key.text == "<<" && !key.is_quoted) {
        merged = value->kind == YamlNode::Kind::list ? value->items : std::vector{value};
      } else {
        map.entries.emplace_back(flat[at], value);
      }
    }
    for (const YamlNode::Shared& source : merged) {
      if (source->kind != YamlNode::Kind::map) refuse(map, "<< takes a map, or a list of maps");
      for (const auto& entry : source->entries) {
        if (lines.emplace(entry.first->text, 0).second) map.entries.push_back(entry);
      }
    }
  }

  void refuse(const YamlNode& node, std::string message) {
    faults_.push_back({{file_, node.line}, {ErrorCode::invalid_input, std::move(message)}});
  }

  const std::string& file_;
  std::string_view text_;
  FileFaults& faults_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Built> anchors_;
  std::int64_t aliased_weight_ = 0;
  int document_start_ = -1;
};

std::optional<FileFault> unfit_for_parsing(const std::string& file, std::string_view text) {
  if (text.size() > most_yaml_bytes) {
    return FileFault{{file},
                     fail(ErrorCode::invalid_input, "it is larger than {} MiB; split it",
                          most_yaml_bytes / mebibyte)};
  }
  std::int32_t line = 1;
  std::int64_t punctuation = 0;
  for (const char letter : text) {
    if (letter == '\n') ++line;
    if (letter == '[' || letter == '{' || letter == ',') ++punctuation;
    // yaml-cpp takes some of these for the end of the file, or for a sign of UTF-16.
    if (static_cast<unsigned char>(letter) < ' ' && letter != '\n' && letter != '\t') {
      return FileFault{{file, line},
                       {ErrorCode::invalid_input, "YAML allows no control character; remove it"}};
    }
  }
  if (punctuation <= most_flow_punctuation) return std::nullopt;
  return FileFault{
      {file},
      fail(ErrorCode::invalid_input, "it has more than {} brackets and commas; split it",
           most_flow_punctuation)};
}

/// Guesses from the line at which the parser gave up.
std::string_view likely_yaml_fix(std::string_view text, const YAML::ParserException& error) {
  const std::vector<std::string_view> lines = split(text, '\n');
  const auto number = static_cast<std::size_t>(error.mark.line);
  const std::string_view line = number < lines.size() ? lines[number] : "";
  if (line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string_view::npos) {
    return "; indent with spaces, not tabs";
  }
  if (line.starts_with("```")) return "; remove the Markdown around it";
  if (text.find("\u00a0") != std::string_view::npos) {
    return "; the file has no-break spaces, which YAML does not take for spaces";
  }
  if (text.find("\n<<<<<<< ") != std::string_view::npos) return "; resolve the merge conflict";
  if (text.find("{{") != std::string_view::npos) {
    return "; if this is a template, pipe what it renders to --file -";
  }
  if (trim(line).ends_with(" *")) return "; write \"*\" in quotes";
  if (error.msg == YAML::ErrorMsg::MAP_VALUE || error.msg == YAML::ErrorMsg::END_OF_MAP ||
      error.msg == YAML::ErrorMsg::END_OF_SEQ) {
    return "; check the indentation and the colons of this line and the one before";
  }
  return "";
}

}  // namespace

std::vector<YamlNode::Shared> parse_yaml(const std::string& file, const std::string& text,
                                         FileFaults& faults) {
  if (auto fault = unfit_for_parsing(file, text)) {
    faults.push_back(*std::move(fault));
    return {};
  }
  TreeBuilder builder(file, text, faults);
  try {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) continue;
  } catch (const YAML::ParserException& error) {
    // What follows a colon is a piece of the file.
    const std::string cause = error.msg.substr(0, error.msg.find(": "));
    faults.push_back({{file, error.mark.line + 1},
                      fail(ErrorCode::invalid_input, "this cannot be read as YAML: {}{}", cause,
                           likely_yaml_fix(text, error))});
  }
  return std::move(builder.documents);
}

}  // namespace regent
