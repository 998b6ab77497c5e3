#include <doctest/doctest.h>

#include "admin/snapshot/capabilities.h"
#include "cluster/base/text.h"
#include "cluster/config/config_keys.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

bool mentions(std::string_view text, const std::string& word) {
  return word.empty() || text.find(fmt::format("`{}`", word)) != std::string_view::npos;
}

TEST_CASE("the manual lists every key, with its default if it has an effect") {
  const std::string manual = *read_saved_text("docs/configuration.md");
  for (const ConfigKey& key : config_keys()) {
    INFO(key.name, " ", key.topic_name);
    CHECK(mentions(manual, key.name));
    CHECK(mentions(manual, key.topic_name));
    for (const KeyAlias& alias : key.aliases) CHECK(mentions(manual, alias.name));
    if (!key.effective) continue;

    const std::string start =
        fmt::format("\n| `{}`", key.topic_name.empty() ? key.name : key.topic_name);
    const std::size_t at = manual.rfind(start);
    REQUIRE(at != std::string::npos);
    const std::string row = manual.substr(at, manual.find('\n', at + 1) - at);
    const std::string value = key.built_in.value_or("");
    const bool unlimited = parse_integer(value) == std::numeric_limits<std::int64_t>::max();
    CHECK((unlimited ? row.find("no limit") != std::string::npos : mentions(row, value)));
  }
}

TEST_CASE("regent.capabilities takes every capability") {
  const ConfigKey& key = *find_broker_key("regent.capabilities");
  for (const Capability capability : all_capabilities()) {
    CHECK(canonical_value(key, key.name, name_of(capability)).ok());
  }
}

}  // namespace
}  // namespace regent
