#pragma once

#include <chrono>
#include <cstdint>
#include <iterator>
#include <utility>

#include "cluster/base/check.h"

namespace regent::sim {

/// The simulator's unit of time: finer than Duration, so that events within a millisecond race.
using Micros = std::chrono::microseconds;

/// SplitMix64. The standard distributions differ between libraries, and a seed must not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  /// Both ends included.
  template <std::integral T>
  T between(T least, T most) {
    REGENT_CHECK(least <= most);
    return static_cast<T>(least + next() % (static_cast<std::uint64_t>(most - least) + 1));
  }
  Micros between(Micros least, Micros most) { return Micros(between(least.count(), most.count())); }

  bool percent(int chance) { return between(0, 99) < chance; }

  template <class Choices>
  auto pick(const Choices& choices) {
    return *std::next(std::begin(choices), between<std::ptrdiff_t>(0, std::ssize(choices) - 1));
  }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return pick<std::initializer_list<T>>(choices);
  }

  void shuffle(auto& items) {
    for (std::size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[between<std::size_t>(0, left - 1)]);
    }
  }

 private:
  std::uint64_t state_;
};

}  // namespace regent::sim
