#include "cluster/broker/peer_messages.h"

#include "cluster/wire/packed.h"

namespace regent::peer {
namespace {

/// Where a Kafka request has its key and version: a key far beyond Kafka's, and version 1.
constexpr ByteView hello_prefix{"\x7d\x00\x00\x01", 4};
constexpr ByteView act_for_prefix{"\x7d\x01\x00\x01", 4};

}  // namespace

template <class Message>
Bytes encode(const Message& message) {
  return wire::packed(message);
}

template <class Message>
std::optional<Message> decode(ByteView frame) {
  return wire::unpacked<Message>(frame);
}

template Bytes encode(const ToController&);
template Bytes encode(const FromController&);
template Bytes encode(const Positions&);
template Bytes encode(const BrokerStatus&);
template Bytes encode(const Watermarks&);
template Bytes encode(const StoreAge&);
template std::optional<ToController> decode(ByteView);
template std::optional<FromController> decode(ByteView);
template std::optional<Positions> decode(ByteView);
template std::optional<BrokerStatus> decode(ByteView);
template std::optional<Watermarks> decode(ByteView);
template std::optional<StoreAge> decode(ByteView);

bool is_hello(ByteView frame) { return frame.starts_with(hello_prefix); }

Bytes encode_hello(const Hello& hello) { return Bytes(hello_prefix) + encode(hello); }

std::optional<Hello> decode_hello(ByteView frame) {
  return is_hello(frame) ? decode<Hello>(frame.substr(hello_prefix.size())) : std::nullopt;
}

Bytes encode_act_for(const ActFor& message) { return Bytes(act_for_prefix) + encode(message); }

std::optional<ActFor> decode_act_for(ByteView frame) {
  if (!frame.starts_with(act_for_prefix)) return std::nullopt;
  return decode<ActFor>(frame.substr(act_for_prefix.size()));
}

Bytes encode_trailer(const std::vector<PartitionData>& entries) {
  std::uint32_t record_bytes = 0;
  for (const PartitionData& data : entries) record_bytes += data.record_bytes;
  Bytes trailer = encode(entries);
  append_big_endian(trailer, record_bytes);
  return trailer;
}

std::optional<Delivery> decode_delivery(ByteView frame) {
  if (frame.size() < sizeof(std::uint32_t)) return std::nullopt;
  const ByteView body = frame.substr(0, frame.size() - sizeof(std::uint32_t));
  const auto record_bytes = load_big_endian<std::uint32_t>(&frame[body.size()]);
  if (record_bytes > body.size()) return std::nullopt;
  auto entries = decode<std::vector<PartitionData>>(body.substr(record_bytes));
  if (!entries) return std::nullopt;
  std::uint64_t claimed = 0;
  for (const PartitionData& data : *entries) claimed += data.record_bytes;
  if (claimed != record_bytes) return std::nullopt;
  return Delivery{std::move(*entries), body.substr(0, record_bytes)};
}

}  // namespace regent::peer
