#include "cluster/base/ids.h"

#include <fmt/core.h>

#include <algorithm>

namespace regent {
namespace {

constexpr std::string_view base64_digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
constexpr int uuid_digits = 22;
constexpr int uuid_bits = 128;
constexpr int bits_per_digit = 6;

std::uint64_t bit_mask(int bit) { return std::uint64_t{1} << (63 - bit % 64); }

}  // namespace

std::string to_string(const UuidBits& id) {
  std::string text;
  for (int first = 0; first < uuid_bits; first += bits_per_digit) {
    std::size_t digit = 0;
    for (int bit = first; bit < first + bits_per_digit; ++bit) {
      const bool set = bit < uuid_bits && ((bit < 64 ? id.high : id.low) & bit_mask(bit)) != 0;
      digit = digit * 2 + (set ? 1 : 0);
    }
    text += base64_digits[digit];
  }
  return text;
}

std::optional<UuidBits> parse_uuid(std::string_view text) {
  if (text.size() != uuid_digits) return std::nullopt;
  UuidBits id;
  for (int bit = 0; bit < uuid_bits; ++bit) {
    const std::size_t digit = base64_digits.find(text[bit / bits_per_digit]);
    if (digit == std::string_view::npos) return std::nullopt;
    if ((digit >> (bits_per_digit - 1 - bit % bits_per_digit) & 1) != 0) {
      (bit < 64 ? id.high : id.low) |= bit_mask(bit);
    }
  }
  return id;
}

std::string to_string(const TopicPartition& partition) {
  return fmt::format("{}-{}", partition.topic, partition.partition);
}

std::string to_string(const Endpoint& endpoint) {
  const bool ipv6 = endpoint.host.find(':') != std::string::npos;
  return ipv6 ? fmt::format("[{}]:{}", endpoint.host, endpoint.port)
              : fmt::format("{}:{}", endpoint.host, endpoint.port);
}

std::string to_string(const BrokerList& brokers) {
  std::string text;
  for (const BrokerId broker : brokers) {
    if (!text.empty()) text += ',';
    text += std::to_string(raw(broker));
  }
  return text;
}

bool contains(const BrokerList& brokers, BrokerId broker) {
  return std::find(brokers.begin(), brokers.end(), broker) != brokers.end();
}

BrokerList without(const BrokerList& brokers, const BrokerList& others) {
  BrokerList rest = brokers;
  std::erase_if(rest, [&](BrokerId broker) { return contains(others, broker); });
  return rest;
}

BrokerList among(const BrokerList& brokers, const BrokerList& others) {
  BrokerList shared = brokers;
  std::erase_if(shared, [&](BrokerId broker) { return !contains(others, broker); });
  return shared;
}

BrokerList united(BrokerList brokers, const BrokerList& others) {
  for (const BrokerId broker : others) {
    if (!contains(brokers, broker)) brokers.push_back(broker);
  }
  return brokers;
}

}  // namespace regent
