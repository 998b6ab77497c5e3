#include "cli/broker/broker_log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <deque>
#include <mutex>

namespace regent {
namespace {

/// Together these keep the lines in memory under 20 MB; usual lines take a tenth of that or less.
constexpr std::size_t lines_kept = 5000;
constexpr std::size_t longest_line_kept = 4000;

class BrokerLog {
 public:
  BrokerLog() { output_.set_pattern("[%Y-%m-%d %H:%M:%S,%e] %v"); }

  void write(LogLevel level, std::string_view message) {
    // Kafka's words, which people's alerts look for.
    const std::string_view label = level == LogLevel::info      ? "INFO"
                                   : level == LogLevel::warning ? "WARN"
                                                                : "ERROR";
    output_.info("{} {}", label, message);
    const std::scoped_lock lock(mutex_);
    if (recent_.size() == lines_kept) recent_.pop_front();
    recent_.push_back({std::chrono::floor<Duration>(std::chrono::system_clock::now()), level,
                       std::string(message.substr(0, longest_line_kept))});
  }

  std::vector<LogLine> recent() {
    const std::scoped_lock lock(mutex_);
    return {recent_.begin(), recent_.end()};
  }

 private:
  spdlog::logger output_{"broker", std::make_shared<spdlog::sinks::stdout_sink_mt>()};
  std::mutex mutex_;
  std::deque<LogLine> recent_;
};

}  // namespace

RecentLog start_broker_log() {
  const auto log = std::make_shared<BrokerLog>();
  set_log_sink([log](LogLevel level, std::string_view message) { log->write(level, message); });
  return [log] { return log->recent(); };
}

}  // namespace regent
