#pragma once

#include <limits>
#include <map>
#include <variant>

#include "cluster/base/time.h"
#include "cluster/wire/schema.h"
#include "tests/sim/world/random.h"

namespace regent::fuzz {

/// Gives every field of a Kafka message or a peer message a value, often one at the edge of its
/// range. Texts, records and ids come from its lists, so that they can name things that exist.
class Filler {
 public:
  explicit Filler(std::uint64_t seed) : random_(seed) {}

  std::vector<std::string> texts{"", "orders", "min.insync.replicas"};
  std::vector<Bytes> records{"", "records"};  ///< A filled message points into these.
  std::vector<UuidBits> uuids{{0, 0}, {1, 2}};

  // What a Kafka message's `fields` calls.
  void operator()(auto&... fields) { (fill(fields), ...); }
  void since(wire::Version /*first*/, auto&... fields) { (fill(fields), ...); }
  void between(wire::Version /*first*/, wire::Version /*last*/, auto&... fields) {
    (fill(fields), ...);
  }
  void nullable_since(wire::Version /*first*/, auto& field) { fill(field); }

 private:
  template <std::integral T>
  void fill(T& value) {
    using Limits = std::numeric_limits<T>;
    value = random_.percent(15) ? random_.pick({Limits::min(), Limits::max()})
                                : static_cast<T>(random_.pick({-2, -1, -1, 0, 0, 0, 1, 1, 2, 4}));
  }
  template <NumericId Id>
  void fill(Id& id) {
    id = Id{filled<std::underlying_type_t<Id>>()};
  }
  template <NamedEnum Enum>
  void fill(Enum& value) {
    value = static_cast<Enum>(random_.between(0, 1));
  }
  void fill(double& value) { value = random_.pick({-1.0, 0.0, 0.5, 1024.0, 1e300}); }
  void fill(Duration& value) { value = Duration(filled<std::int64_t>()); }
  void fill(WallTime& value) { value = WallTime(filled<Duration>()); }
  void fill(UuidBits& id) { id = random_.pick(uuids); }
  void fill(std::string& text) { text = random_.pick(texts); }
  void fill(ByteView& view) { view = records[random_.next() % records.size()]; }

  template <class T>
  void fill(std::optional<T>& value) {
    if (random_.percent(80)) value = filled<T>();
  }
  template <class T>
  void fill(std::vector<T>& values) {
    values.resize(random_.pick({0, 1, 1, 1, 2}));
    for (T& value : values) fill(value);
  }
  template <class T>
  void fill(std::map<std::string, T>& values) {
    fill(values[filled<std::string>()]);
  }
  template <class... Alternatives>
  void fill(std::variant<Alternatives...>& value) {
    std::size_t skipped = random_.next() % sizeof...(Alternatives);
    ((skipped-- == 0 ? fill(value.template emplace<Alternatives>()) : void()), ...);
  }
  template <HasFields T>
  void fill(T& value) {
    value.visit_fields(*this);
  }
  template <class T>
    requires requires(T& value, Filler& io) { T::fields(value, io); }
  void fill(T& value) {
    T::fields(value, *this);
    auto tagged = [this](std::uint32_t, wire::Version, auto& field) { this->fill(field); };
    if constexpr (requires { T::tags(value, tagged); }) T::tags(value, tagged);
  }

  template <class T>
  T filled() {
    T value{};
    fill(value);
    return value;
  }

  sim::Random random_;
};

}  // namespace regent::fuzz
