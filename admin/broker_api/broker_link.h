#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "cluster/broker/admin_port.h"
#include "cluster/loop/event_loop.h"

namespace regent {

/// Carries calls from the server's threads to the broker's loop, and their answers back.
class BrokerLink {
 public:
  // The broker bounds its own answers. These only keep a stuck loop from holding threads for ever.
  static constexpr Duration read_wait = 10s;
  static constexpr Duration change_wait = 20s;

  BrokerLink(EventLoop& loop, AdminPort& broker) : loop_(loop), broker_(broker) {}

  /// Runs `start(broker, answer)` on the loop and waits until it calls `answer(value)`. If that
  /// takes too long or the link closes, it fails as `unreachable` when `start` has not run and
  /// never will, and as `if_started` when it has. `start` must own what it touches.
  template <class T, class Start>
  Result<T> call(Duration longest, const Start& start,
                 ErrorCode if_started = ErrorCode::unreachable) {
    auto value = std::make_shared<std::optional<T>>();
    REGENT_TRY(run(longest, if_started, [value, start](AdminPort& broker, const Task& done) {
      start(broker, Callback<T>([value, done](T answer) {
              *value = std::move(answer);
              done();
            }));
    }));
    return std::move(**value);
  }

  /// call() for what the broker knows at once: `look(broker)` gives the value.
  template <class T, class Look>
  Result<T> read(const Look& look) {
    return call<T>(read_wait,
                   [look](AdminPort& broker, const Callback<T>& answer) { answer(look(broker)); });
  }

  /// Ends every wait, and keeps whatever is still queued from touching the broker. Call it on the
  /// loop's thread.
  void close();

 private:
  /// State shared with tasks and callbacks on the loop, which may outlive the link.
  struct Shared {
    std::mutex mutex;
    std::condition_variable changed;
    bool closed = false;
  };

  Status run(Duration longest, ErrorCode if_started,
             std::function<void(AdminPort&, const Task& done)> start);

  EventLoop& loop_;
  AdminPort& broker_;
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace regent
