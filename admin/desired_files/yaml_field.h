#pragma once

#include <optional>

#include "admin/desired_files/yaml_tree.h"
#include "cluster/config/files/config_environment.h"

namespace regent {

/// What the fields of one file share.
struct YamlSource {
  std::string file;
  FileFaults* faults = nullptr;
  /// If set, $NAME and ${NAME} in a value stand for variables, as in topicctl's files.
  const ConfigEnvironment* variables = nullptr;
};

/// A place in a document, which may be absent. A getter gives nothing for an absent field. For a
/// wrong one it also records a fault, so that reading goes on and finds the others.
class YamlField {
 public:
  using Words = std::vector<std::string>;

  /// Both must outlive this field and those under it.
  YamlField(const YamlSource& source, const YamlNode& root);

  bool is_present() const { return node_ != nullptr; }
  bool is_map() const { return is(YamlNode::Kind::map); }
  bool is_list() const { return is(YamlNode::Kind::list); }
  bool is_quoted() const { return node_ != nullptr && node_->is_quoted; }
  const std::string& key() const { return key_; }
  FileLine where() const { return {source_->file, line_}; }
  YamlField with(const YamlSource& source) const;

  YamlField operator[](std::string_view key) const;
  /// The same, and a fault if this is a map without that key.
  YamlField required(std::string_view key) const;
  /// Refuses any other key, and anything but a map. An empty value counts as an empty map.
  void allow_only(const Words& keys) const;
  std::vector<YamlField> entries() const;
  std::vector<YamlField> items() const;

  /// The text as it is written, or empty. It never records a fault.
  std::string peek() const { return node_ != nullptr ? node_->text : ""; }
  std::optional<std::string> text() const;
  /// As text(), with a whole number such as 6.048e+08 or 1_000 written out in digits.
  std::optional<std::string> number_or_text() const;
  std::optional<std::int64_t> integer(std::int64_t least, std::int64_t most) const;
  /// At least zero, and finite.
  std::optional<double> amount() const;
  std::optional<bool> flag() const;
  /// The position of the value among `words`, whatever its case.
  std::optional<std::size_t> choice(const Words& words) const;

  /// Records a fault whose message is this field's path, and then `problem`.
  void refuse(std::string_view problem) const;
  /// Records a fault at this field's line.
  void report(Error error) const;

 private:
  bool is(YamlNode::Kind kind) const { return node_ != nullptr && node_->kind == kind; }
  bool expect(YamlNode::Kind kind, std::string_view shape) const;
  YamlField child(std::string_view key, const YamlNode* node, std::int32_t line) const;
  std::optional<std::string> with_variables(std::string_view written) const;

  const YamlSource* source_;
  const YamlNode* node_;
  std::int32_t line_;
  std::string key_;
  std::string path_;  ///< As in "spec.partitions".
};

/// What YAML 1.1, which Kubernetes reads, takes for true and false: also yes, no, on, off, y, n.
std::optional<bool> yaml_boolean(std::string_view text);

}  // namespace regent
