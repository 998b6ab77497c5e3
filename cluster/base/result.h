#pragma once

#include <fmt/core.h>

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "cluster/base/check.h"
#include "cluster/base/fields.h"

namespace regent {

// clang-format off
/// The names are the `error.code` values of the JSON interface.
REGENT_ENUM(ErrorCode,
  internal,
  // The request or a file is wrong; nothing changed.
  invalid_usage, invalid_input, invalid_config, invalid_topic, invalid_partitions,
  invalid_replication_factor, invalid_assignment,
  unknown_topic, unknown_partition, unknown_broker, unknown_job, not_found,
  topic_exists, already_exists,
  // Refused before it began.
  unsafe, confirmation_required, wrong_cluster, broker_down, reassignment_in_progress, unsupported,
  // The cluster cannot act now. After outcome_unknown or timed_out the change may still happen.
  unreachable, no_controller, store_unavailable, outcome_unknown, timed_out, fenced,
  // Disks and stored data.
  io_error, disk_full, corrupt, newer_format, in_use,
  // Produced records.
  invalid_record, record_too_large, out_of_order_sequence, stale_producer_epoch,
  offset_out_of_range,
  failed,
  not_authorized, unknown_group, invalid_timestamp)
// clang-format on

struct Error {
  ErrorCode code = ErrorCode::internal;
  std::string message;  ///< For the user: the cause and, where there is one, the way out.
  REGENT_FIELDS(code, message)
};

template <class... Args>
Error fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  return Error{code, fmt::format(format, std::forward<Args>(args)...)};
}

/// A value or the error that took its place.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Error error) : error_(std::move(error)) {}

  bool ok() const { return value_.has_value(); }
  explicit operator bool() const { return ok(); }

  T& operator*() & { return REGENT_CHECK(ok()), *value_; }
  const T& operator*() const& { return REGENT_CHECK(ok()), *value_; }
  T&& operator*() && { return std::move(**this); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }
  const Error& error() const { return REGENT_CHECK(!ok()), error_; }

 private:
  std::optional<T> value_;
  Error error_;
};

/// Success (`return {};`) or an error.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Error error) : error_(std::move(error)) {}

  bool ok() const { return !error_.has_value(); }
  explicit operator bool() const { return ok(); }
  const Error& error() const { return REGENT_CHECK(!ok()), *error_; }

 private:
  std::optional<Error> error_;
};

using Task = std::function<void()>;
template <class T>
using Callback = std::function<void(T)>;

}  // namespace regent

/// Returns the error of a Status or Result, if it has one.
#define REGENT_TRY(...)                                            \
  do {                                                             \
    if (const auto& tried_result = (__VA_ARGS__); !tried_result) { \
      return tried_result.error();                                 \
    }                                                              \
  } while (false)

/// Declares `name` as a Result's value, or returns its error.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared.
#define REGENT_ASSIGN(name, ...)                    \
  auto name##_result = (__VA_ARGS__);               \
  if (!name##_result) return name##_result.error(); \
  auto& name = *name##_result
// NOLINTEND(bugprone-macro-parentheses)
