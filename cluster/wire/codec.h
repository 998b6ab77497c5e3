#pragma once

// Whole Kafka frames, without the size prefix that Connection adds and removes. Decoding errors are
// invalid_input, or unsupported for a version outside the API's range. Bytes after a message's last
// field are ignored, as Kafka ignores them: librdkafka sends some.

#include "cluster/base/result.h"
#include "cluster/wire/reader.h"
#include "cluster/wire/writer.h"

namespace regent::wire {

struct RequestHeader {
  ApiKey key{};  ///< Possibly one that we have no name for.
  Version version = 0;
  std::int32_t correlation_id = 0;
  std::optional<std::string> client_id;
};

/// Works for any key and version, so that a server can decide what to do with the frame.
Result<RequestHeader> decode_request_header(ByteView frame);
/// The id of the request that a response answers.
Result<std::int32_t> decode_correlation_id(ByteView response);

namespace codec_detail {

struct Body {
  ByteView bytes;
  Version version = 0;
};

Bytes request_prefix(const Api& api, const RequestHeader& header);
Bytes response_prefix(const Api& api, Version version, std::int32_t correlation_id);
Result<Body> request_body(const Api& api, ByteView frame);
Result<Body> response_body(const Api& api, Version version, ByteView frame);
std::vector<Bytes> fill_gaps(ByteView frame, const std::vector<std::size_t>& gaps,
                             std::vector<Bytes> records);
Error malformed(const Api& api, Version version, std::string_view problem);

template <class Message>
Bytes encode(Bytes frame, const Message& message, Version version) {
  REGENT_CHECK(Message::api.serves(version));
  Writer(frame, version, Message::api.is_flexible(version))(message);
  return frame;
}

template <class Message>
Result<Message> decode(const Result<Body>& body) {
  REGENT_TRY(body);
  Message message;
  Reader reader(body->bytes, body->version, Message::api.is_flexible(body->version));
  if constexpr (requires { typename Message::Response; }) reader.limit_as_request();
  reader(message);
  if (!reader.problem().empty()) return malformed(Message::api, body->version, reader.problem());
  return message;
}

}  // namespace codec_detail

template <class Request>
Bytes encode_request(const Request& request, Version version, std::int32_t correlation_id,
                     std::optional<std::string> client_id = std::nullopt) {
  const RequestHeader header{Request::api.key, version, correlation_id, std::move(client_id)};
  return codec_detail::encode(codec_detail::request_prefix(Request::api, header), request, version);
}

/// Takes the whole frame, header included. Record data in the result points into it.
template <class Request>
Result<Request> decode_request(ByteView frame) {
  return codec_detail::decode<Request>(codec_detail::request_body(Request::api, frame));
}

template <class Response>
Bytes encode_response(const Response& response, Version version, std::int32_t correlation_id) {
  return codec_detail::encode(codec_detail::response_prefix(Response::api, version, correlation_id),
                              response, version);
}

/// The frame in pieces, without copying its record data. `records` hold that of each field in turn.
template <class Response>
std::vector<Bytes> encode_response(const Response& response, Version version,
                                   std::int32_t correlation_id, std::vector<Bytes> records) {
  Bytes frame = codec_detail::response_prefix(Response::api, version, correlation_id);
  std::vector<std::size_t> gaps;
  Writer writer(frame, version, Response::api.is_flexible(version));
  writer.leave_gaps(gaps);
  writer(response);
  return codec_detail::fill_gaps(frame, gaps, std::move(records));
}

/// Takes the whole frame and the request's version. Record data in the result points into it.
template <class Response>
Result<Response> decode_response(ByteView frame, Version version) {
  return codec_detail::decode<Response>(codec_detail::response_body(Response::api, version, frame));
}

}  // namespace regent::wire
