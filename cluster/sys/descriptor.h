#pragma once

#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <utility>

namespace regent {

/// Owns a file descriptor. A negative one, from a call that failed, is allowed.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int number() const { return number_; }
  /// Gives up ownership.
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

  /// Reads and discards whatever is available on a non-blocking descriptor.
  void drain() const {
    std::array<char, 4096> discarded{};
    while (::read(number_, discarded.data(), discarded.size()) > 0) continue;
  }

 private:
  int number_;
};

/// Lets any thread wake one that waits in poll().
class WakeupEvent : public Descriptor {
 public:
  WakeupEvent() : Descriptor(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {}
  void signal() const { ::eventfd_write(number(), 1); }
};

}  // namespace regent
