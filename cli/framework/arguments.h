#pragma once

#include <map>

#include "cluster/base/ids.h"
#include "cluster/base/result.h"
#include "cluster/base/time.h"

namespace regent {

/// A parsed command line. Flags are named with their dashes. Every value has been checked against
/// its FlagType, so a getter gives nullopt only for a flag that was not given.
class Arguments {
 public:
  using Values = std::map<std::string, std::vector<std::string>, std::less<>>;
  using Names = std::vector<std::string_view>;

  Arguments() = default;
  Arguments(Values values, std::vector<std::string> operands);

  bool has(std::string_view flag) const;
  /// A choice comes in lower case.
  std::optional<std::string> text(std::string_view flag) const;
  /// Every value of a repeatable flag, in order.
  std::vector<std::string> all(std::string_view flag) const;
  std::optional<std::int32_t> integer(std::string_view flag) const;
  std::optional<Duration> duration(std::string_view flag) const;
  std::optional<std::int64_t> rate(std::string_view flag) const;
  std::optional<BrokerId> broker(std::string_view flag) const;
  std::optional<BrokerList> brokers(std::string_view flag) const;
  const std::vector<std::string>& operands() const { return operands_; }

  // Rules between flags. Each fails as invalid_usage.

  /// The one of `flags` that was given.
  Result<std::string> exactly_one_of(const Names& flags) const;
  Status at_most_one_of(const Names& flags) const;
  /// If `flag` was given, all of `others` must be.
  Status needs(std::string_view flag, const Names& others) const;
  /// If `flag` was given, none of `others` may be.
  Status excludes(std::string_view flag, const Names& others) const;

 private:
  Values values_;
  std::vector<std::string> operands_;
};

}  // namespace regent
