#pragma once

// YAML as a tree of text that remembers its lines. Nothing is given a type here, because YAML's
// versions disagree on what `no`, `010` and `1e9` are; the field that is read decides.

#include <memory>

#include "admin/desired/file_fault.h"
#include "cluster/base/bytes.h"

namespace regent {

/// Room for some 40,000 topics in one file, as kubectl prints them.
inline constexpr std::size_t most_yaml_bytes = 32 * mebibyte;
/// Kubernetes' own schemas, which may lie in the same folder, reach about half of this.
inline constexpr int deepest_yaml_nesting = 64;
/// How many values all the aliases of a file may stand for. Long text counts as several.
inline constexpr std::int64_t most_aliased_weight = 1'000'000;

struct YamlNode {
  enum class Kind { null, scalar, list, map };
  using Shared = std::shared_ptr<const YamlNode>;  ///< An alias shares its anchor's node.

  Kind kind = Kind::null;
  std::int32_t line = 0;
  std::string text;
  bool is_quoted = false;
  std::string unknown_tag;  ///< Such as "!vault".
  std::vector<Shared> items;
  /// Keys and values, with merge keys resolved. No key occurs twice.
  std::vector<std::pair<Shared, Shared>> entries;
};

/// The documents of a file that are not empty. Whatever is wrong is added to `faults`, without
/// quoting the file, which may hold passwords.
std::vector<YamlNode::Shared> parse_yaml(const std::string& file, const std::string& text,
                                         FileFaults& faults);

}  // namespace regent
