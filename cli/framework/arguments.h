#pragma once

#include <map>
#include <variant>

#include "cli/framework/flags.h"

namespace regent {

using FlagValue =
    std::variant<std::string, std::int32_t, std::int64_t, Duration, BrokerId, BrokerList>;

/// A context: the user's name for a cluster. It has either kind of address.
struct NamedCluster {
  std::string name;
  std::string cluster_id;
  std::optional<std::string> bootstrap_server;
  std::optional<std::string> admin_url;
  std::optional<std::string> command_config;  ///< An absolute path.
  REGENT_FIELDS(name, cluster_id, bootstrap_server, admin_url, command_config)

  std::string address() const { return bootstrap_server.value_or(admin_url.value_or("")); }
};

/// A parsed command line. Every value has been checked against its flag's type.
class Arguments {
 public:
  using Values = std::map<std::string_view, std::vector<FlagValue>>;

  Arguments(Values values, std::vector<std::string> operands, FlagList order = {})
      : values_(std::move(values)), operands_(std::move(operands)), order_(std::move(order)) {}

  bool has(const FlagSpec& flag) const { return values_.contains(flag.name); }
  /// The flag's value, if it was given.
  template <class Value, FlagType Type>
  std::optional<Value> operator[](const Flag<Value, Type>& flag) const {
    if (!has(flag)) return std::nullopt;
    if constexpr (Type == FlagType::choice && std::is_enum_v<Value>) {
      return enum_named<Value>(std::get<std::string>(value_of(flag)));
    } else {
      return std::get<Value>(value_of(flag));
    }
  }
  template <class Value, FlagType Type>
  Value operator[](const Flag<Value, Type, Occurs::required>& flag) const {
    return std::get<Value>(value_of(flag));
  }
  /// Every value, in order.
  std::vector<std::string> operator[](const RepeatedFlag& flag) const;
  const std::vector<std::string>& operands() const { return operands_; }
  /// The flags as they stood on the command line, repeats included.
  const FlagList& order() const { return order_; }

  /// The context that the command runs in, once settle_named_cluster() has found it.
  const std::optional<NamedCluster>& named_cluster() const { return named_cluster_; }
  /// From now on the context's address and id read as if they had been given as flags.
  void use(NamedCluster cluster);

  // Rules between flags. Each fails as invalid_usage.

  /// The one of `flags` that was given.
  Result<FlagSpec> exactly_one_of(const FlagList& flags) const;
  Status at_most_one_of(const FlagList& flags) const;
  /// If `flag` was given, all of `others` must be.
  Status needs(const FlagSpec& flag, const FlagList& others) const;
  /// If `flag` was given, none of `others` may be, except those that are also in `allowed`.
  Status excludes(const FlagSpec& flag, const FlagList& others, const FlagList& allowed = {}) const;

 private:
  const FlagValue& value_of(const FlagSpec& flag) const { return values_.at(flag.name).back(); }

  Values values_;
  std::vector<std::string> operands_;
  FlagList order_;
  std::optional<NamedCluster> named_cluster_;
};

}  // namespace regent
