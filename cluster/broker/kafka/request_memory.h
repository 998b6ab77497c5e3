#pragma once

#include <cstddef>
#include <utility>

namespace regent {

/// What clients' requests and answers hold at this moment, against queued.max.request.bytes.
struct RequestMemory {
  std::size_t limit = 0;
  std::size_t held = 0;

  /// Fetched records may use only half the limit, so that consumers never crowd out producers.
  std::size_t room_for_records() const { return held < limit / 2 ? limit / 2 - held : 0; }
};

/// A share of RequestMemory, given back on destruction.
class MemoryShare {
 public:
  explicit MemoryShare(RequestMemory& memory) : memory_(memory) {}
  MemoryShare(const MemoryShare&) = delete;
  MemoryShare& operator=(const MemoryShare&) = delete;
  ~MemoryShare() { set(0); }

  void set(std::size_t bytes) { memory_.held += bytes - std::exchange(bytes_, bytes); }
  std::size_t bytes() const { return bytes_; }

 private:
  RequestMemory& memory_;
  std::size_t bytes_ = 0;
};

}  // namespace regent
