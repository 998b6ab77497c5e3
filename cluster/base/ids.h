#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "cluster/base/fields.h"

namespace regent {

enum class BrokerId : std::int32_t {};
enum class LeaderEpoch : std::int32_t {};
enum class ControllerEpoch : std::int32_t {};
/// One admitted run of a broker process. Unique across the cluster, and rising.
enum class Incarnation : std::int32_t {};
/// Rises with every change to a partition's leader, ISR or replicas.
enum class PartitionVersion : std::int32_t {};
enum class JobId : std::int32_t {};

using Offset = std::int64_t;
using PartitionIndex = std::int32_t;
using BrokerList = std::vector<BrokerId>;

template <class T>
concept NumericId = std::is_enum_v<T> && !NamedEnum<T>;

template <NumericId Id>
constexpr auto raw(Id id) {
  return static_cast<std::underlying_type_t<Id>>(id);
}

template <NumericId Id>
constexpr Id next(Id id) {
  return static_cast<Id>(raw(id) + 1);
}

/// Lets fmt print an id as its number.
template <NumericId Id>
constexpr auto format_as(Id id) {
  return raw(id);
}

/// 128 random bits. All zero means "none", as in Kafka.
struct UuidBits {
  std::uint64_t high = 0;
  std::uint64_t low = 0;
  bool is_zero() const { return high == 0 && low == 0; }
  auto operator<=>(const UuidBits&) const = default;
};

struct TopicId : UuidBits {};
/// Names a broker's log directories; a wiped disk gets a new one.
struct DiskId : UuidBits {};
/// Names one start of a broker process, from before the controller has heard of it.
struct RunId : UuidBits {};

/// Kafka's form: 22 characters of URL-safe base64.
std::string to_string(const UuidBits& id);
std::optional<UuidBits> parse_uuid(std::string_view text);

/// A partition as brokers name it, so that a re-created topic is a different one.
struct PartitionKey {
  TopicId topic;
  PartitionIndex index = 0;
  auto operator<=>(const PartitionKey&) const = default;
  REGENT_FIELDS(topic, index)
};

/// A partition as people name it.
struct TopicPartition {
  std::string topic;
  PartitionIndex partition = 0;
  auto operator<=>(const TopicPartition&) const = default;
  REGENT_FIELDS(topic, partition)
};

struct Endpoint {
  std::string host;
  std::uint16_t port = 0;
  auto operator<=>(const Endpoint&) const = default;
  REGENT_FIELDS(host, port)
};

std::string to_string(const TopicPartition& partition);  ///< "orders-0"
std::string to_string(const Endpoint& endpoint);         ///< "host:9092" or "[::1]:9092"
std::string to_string(const BrokerList& brokers);        ///< "1,2,3"

bool contains(const BrokerList& brokers, BrokerId broker);
/// The members of `brokers` that are not in `others`, in order.
BrokerList without(const BrokerList& brokers, const BrokerList& others);
/// The members of `brokers` that are also in `others`, in order.
BrokerList among(const BrokerList& brokers, const BrokerList& others);
/// `brokers`, then the members of `others` that it lacks.
BrokerList united(BrokerList brokers, const BrokerList& others);

}  // namespace regent
