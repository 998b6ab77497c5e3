#include "cluster/wire/codec.h"

namespace regent::wire {
namespace {

// The client id keeps its classic encoding even in a flexible header.
void header_fields(auto& header, auto& io) {
  io(header.key, header.version, header.correlation_id, header.client_id);
}

// A client must be able to read an ApiVersions response before it knows which versions are served.
bool response_header_has_tags(const Api& api, Version version) {
  return api.is_flexible(version) && api.key != ApiKey::api_versions;
}

Status check_version(const Api& api, Version version) {
  if (api.serves(version)) return {};
  return fail(ErrorCode::unsupported, "{} version {} is not supported; {} to {} are", api.name,
              version, api.min_version, api.max_version);
}

}  // namespace

Result<RequestHeader> decode_request_header(ByteView frame) {
  RequestHeader header;
  Reader reader(frame, 0, false);
  header_fields(header, reader);
  if (reader.problem().empty()) return header;
  return fail(ErrorCode::invalid_input, "malformed request header: {}", reader.problem());
}

Result<std::int32_t> decode_correlation_id(ByteView response) {
  if (response.size() >= sizeof(std::int32_t))
    return load_big_endian<std::int32_t>(response.data());
  return fail(ErrorCode::invalid_input, "a response is too short to hold its header");
}

namespace codec_detail {

Bytes request_prefix(const Api& api, const RequestHeader& header) {
  Bytes frame;
  Writer writer(frame, 0, false);
  header_fields(header, writer);
  if (api.is_flexible(header.version)) writer.write_varint(0);
  return frame;
}

Bytes response_prefix(const Api& api, Version version, std::int32_t correlation_id) {
  Bytes frame;
  Writer writer(frame, 0, false);
  writer(correlation_id);
  if (response_header_has_tags(api, version)) writer.write_varint(0);
  return frame;
}

Result<Body> request_body(const Api& api, ByteView frame) {
  RequestHeader header;
  Reader reader(frame, 0, false);
  header_fields(header, reader);
  if (api.is_flexible(header.version)) reader.skip_tags();
  if (!reader.problem().empty()) return malformed(api, header.version, reader.problem());
  if (header.key != api.key) return malformed(api, header.version, "it has another API's key");
  REGENT_TRY(check_version(api, header.version));
  return Body{reader.rest(), header.version};
}

Result<Body> response_body(const Api& api, Version version, ByteView frame) {
  std::int32_t correlation_id = 0;
  Reader reader(frame, 0, false);
  reader(correlation_id);
  if (response_header_has_tags(api, version)) reader.skip_tags();
  if (!reader.problem().empty()) return malformed(api, version, reader.problem());

  // Whatever version of ApiVersions was asked for, its refusal comes in version 0.
  const ByteView body = reader.rest();
  if (api.key == ApiKey::api_versions && body.size() >= sizeof(KafkaError) &&
      load_big_endian<std::int16_t>(body.data()) == raw(KafkaError::unsupported_version)) {
    return Body{body, 0};
  }
  REGENT_TRY(check_version(api, version));
  return Body{body, version};
}

std::vector<Bytes> fill_gaps(ByteView frame, const std::vector<std::size_t>& gaps,
                             std::vector<Bytes> records) {
  REGENT_CHECK(gaps.size() == records.size());
  std::vector<Bytes> pieces;
  std::size_t taken = 0;
  for (std::size_t index = 0; index < gaps.size(); ++index) {
    if (records[index].empty()) continue;
    pieces.emplace_back(frame.substr(taken, gaps[index] - taken));
    pieces.push_back(std::move(records[index]));
    taken = gaps[index];
  }
  pieces.emplace_back(frame.substr(taken));
  return pieces;
}

Error malformed(const Api& api, Version version, std::string_view problem) {
  return fail(ErrorCode::invalid_input, "malformed {} message of version {}: {}", api.name, version,
              problem);
}

}  // namespace codec_detail
}  // namespace regent::wire
