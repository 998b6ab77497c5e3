// Every Kafka request and response, and the brokers' own messages. The first byte chooses the
// message, and the second a response's version. What decodes must encode to a frame that decodes to
// the same.

#include "cluster/broker/peer_messages.h"
#include "cluster/wire/codec.h"
#include "tests/fuzz/all_requests.h"
#include "tests/fuzz/filler.h"
#include "tests/fuzz/targets.h"

namespace regent::fuzz {
namespace {

struct MessageKind {
  wire::Version first_version = 0;
  wire::Version last_version = 0;
  int seeds_per_version = 1;
  /// The frame decoded and encoded again; none if it is refused.
  std::optional<Bytes> (*recode)(ByteView frame, wire::Version version) = nullptr;
  Bytes (*sample)(Filler& filler, wire::Version version) = nullptr;
};

template <class Message>
Message sample_of(Filler& filler) {
  Message message;
  filler(message);
  return message;
}

template <class Request>
MessageKind request_kind() {
  return {Request::api.min_version, Request::api.max_version, 1,
          [](ByteView frame, wire::Version) -> std::optional<Bytes> {
            const auto header = wire::decode_request_header(frame);
            const auto request = wire::decode_request<Request>(frame);
            if (!succeeded(request)) return std::nullopt;
            return wire::encode_request(*request, header->version, header->correlation_id,
                                        header->client_id);
          },
          [](Filler& filler, wire::Version version) {
            return wire::encode_request(sample_of<Request>(filler), version, 7, "client");
          }};
}

template <class Response>
MessageKind response_kind() {
  return {Response::api.min_version, Response::api.max_version, 1,
          [](ByteView frame, wire::Version version) -> std::optional<Bytes> {
            const auto response = wire::decode_response<Response>(frame, version);
            if (!succeeded(response)) return std::nullopt;
            if constexpr (Response::api.key == wire::ApiKey::api_versions) {
              if (response->error == wire::KafkaError::unsupported_version) version = 0;
            }
            return wire::encode_response(*response, version, *wire::decode_correlation_id(frame));
          },
          [](Filler& filler, wire::Version version) {
            return wire::encode_response(sample_of<Response>(filler), version, 7);
          }};
}

template <class Message, auto decode = peer::decode<Message>, auto encode = peer::encode<Message>>
MessageKind peer_kind(int seeds) {
  return {0, 0, seeds,
          [](ByteView frame, wire::Version) -> std::optional<Bytes> {
            const auto message = decode(frame);
            if (!message) return std::nullopt;
            return encode(*message);
          },
          [](Filler& filler, wire::Version) { return encode(sample_of<Message>(filler)); }};
}

MessageKind delivery_kind() {
  return {0, 0, 4,
          [](ByteView frame, wire::Version) -> std::optional<Bytes> {
            const auto delivery = peer::decode_delivery(frame);
            if (!delivery) return std::nullopt;
            return Bytes(delivery->records) + peer::encode_trailer(delivery->entries);
          },
          [](Filler& filler, wire::Version) {
            auto parcel = sample_of<peer::PartitionData>(filler);
            parcel.record_bytes = 3;
            return "onetwo" + peer::encode_trailer({parcel, parcel});
          }};
}

const std::vector<MessageKind>& message_kinds() {
  static const std::vector<MessageKind> kinds = [] {
    std::vector<MessageKind> all{peer_kind<peer::Hello, peer::decode_hello, peer::encode_hello>(20),
                                 peer_kind<peer::ToController>(200),
                                 peer_kind<peer::FromController>(200),
                                 peer_kind<peer::Positions>(4),
                                 peer_kind<BrokerStatus>(4),
                                 peer_kind<peer::Watermarks>(4),
                                 delivery_kind()};
    for_each_request([&]<class Request>(const Request&) {
      all.push_back(request_kind<Request>());
      all.push_back(response_kind<typename Request::Response>());
    });
    return all;
  }();
  return kinds;
}

bool run_wire(ByteView input) {
  const MessageKind& kind = message_kinds()[take_choice(input) % message_kinds().size()];
  const wire::Version version = take_choice(input);
  const std::optional<Bytes> recoded = kind.recode(input, version);
  if (recoded) REGENT_CHECK(kind.recode(*recoded, version) == recoded);
  return recoded.has_value();
}

std::vector<Bytes> wire_seeds() {
  std::vector<Bytes> seeds;
  Filler filler(1);
  for (std::size_t index = 0; index < message_kinds().size(); ++index) {
    const MessageKind& kind = message_kinds()[index];
    for (wire::Version version = kind.first_version; version <= kind.last_version; ++version) {
      for (int count = 0; count < kind.seeds_per_version; ++count) {
        seeds.push_back(with_choice(index, with_choice(version, kind.sample(filler, version))));
      }
    }
  }
  return seeds;
}

}  // namespace

const Target wire_target{run_wire, wire_seeds};

}  // namespace regent::fuzz
