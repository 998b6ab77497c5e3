#include "cluster/base/logging.h"

#include "cluster/base/text.h"

namespace regent {
namespace {
LogSink installed_sink;
}

void set_log_sink(LogSink sink) { installed_sink = std::move(sink); }

void write_log(LogLevel level, fmt::string_view format, fmt::format_args args) {
  if (installed_sink) installed_sink(level, printable(fmt::vformat(format, args)));
}

}  // namespace regent
