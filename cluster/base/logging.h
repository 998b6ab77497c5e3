#pragma once

#include <fmt/core.h>

#include <functional>
#include <string_view>

#include "cluster/base/fields.h"

namespace regent {

REGENT_ENUM(LogLevel, info, warning, error)

/// Receives one printable line at a time, from any thread.
using LogSink = std::function<void(LogLevel, std::string_view)>;

/// Call before starting threads. Without a sink, lines are dropped unformatted.
void set_log_sink(LogSink sink);
void write_log(LogLevel level, fmt::string_view format, fmt::format_args args);

template <class... Args>
void log_info(fmt::format_string<Args...> format, Args&&... args) {
  write_log(LogLevel::info, format, fmt::make_format_args(args...));
}

template <class... Args>
void log_warning(fmt::format_string<Args...> format, Args&&... args) {
  write_log(LogLevel::warning, format, fmt::make_format_args(args...));
}

template <class... Args>
void log_error(fmt::format_string<Args...> format, Args&&... args) {
  write_log(LogLevel::error, format, fmt::make_format_args(args...));
}

/// Logs a warning that any client can trigger at will. A flood is counted instead of logged.
void log_sparingly(std::string_view line);

}  // namespace regent
