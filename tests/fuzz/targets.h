#pragma once

// The parsers' fuzz targets, for libFuzzer (tests/fuzz/run) and for mutation_test.cpp.

#include <algorithm>
#include <vector>

#include "cluster/base/bytes.h"
#include "cluster/base/result.h"
#include "cluster/base/text.h"

namespace regent::fuzz {

struct Target {
  /// Takes any bytes, and says whether the parser accepted them. A broken property aborts.
  bool (*run)(ByteView input);
  /// Inputs that it accepts.
  std::vector<Bytes> (*seeds)();
};

extern const Target wire_target;
extern const Target batch_target;
extern const Target recovery_target;
extern const Target plan_target;
extern const Target properties_target;
extern const Target jks_target;

/// Removes the first byte, which targets use to choose what to do with the rest.
inline std::uint8_t take_choice(ByteView& input) {
  if (input.empty()) return 0;
  const auto choice = static_cast<std::uint8_t>(input.front());
  input.remove_prefix(1);
  return choice;
}

inline Bytes with_choice(std::size_t choice, ByteView rest) {
  return static_cast<char>(choice) + Bytes(rest);
}

/// A message must say something, and nothing in it may steer a terminal.
inline void check_message(std::string_view message) {
  REGENT_CHECK(!message.empty());
  for (const std::string_view line : split(message, '\n')) REGENT_CHECK(printable(line) == line);
}

/// Whether it succeeded, having checked the message if not.
bool succeeded(const auto& outcome) {
  if (!outcome) check_message(outcome.error().message);
  return outcome.ok();
}

}  // namespace regent::fuzz
