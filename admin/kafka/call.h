#pragma once

// A typed request as the untyped parts of the client see it.

#include <algorithm>
#include <memory>

#include "cluster/base/time.h"
#include "cluster/wire/codec.h"

namespace regent {

struct AskOptions {
  /// The oldest version that has every field the request uses. Older ones silently drop fields.
  wire::Version least_version = 0;
  /// Overrides the client's timeout for this request.
  std::optional<Duration> wait;
};

struct KafkaCall {
  wire::Api api;
  AskOptions options;
  /// It may change the cluster, so it is never sent again once it may have been acted on.
  bool changes = true;
  std::function<Bytes(wire::Version, std::int32_t correlation_id)> encode;
  /// Decodes and stores the response, and returns its throttle time.
  std::function<Result<Duration>(ByteView frame, wire::Version)> decode;
};

/// Whether requests of this kind only read. An unknown kind counts as a change.
bool only_reads(wire::ApiKey key);

/// Even a validate_only request counts as a change: some releases of Kafka ignore that flag.
template <class Request>
bool may_change(const Request& request) {
  if constexpr (requires { request.allow_auto_topic_creation; }) {
    return request.allow_auto_topic_creation;
  }
  return !only_reads(Request::api.key);
}

/// `request` and `response` must outlive the call. A response with record data needs a `frame`
/// member, a shared_ptr that keeps the bytes into which the data points.
template <class Request>
KafkaCall call_for(const Request& request, typename Request::Response& response,
                   AskOptions options) {
  using Response = typename Request::Response;
  if constexpr (requires { request.allow_auto_topic_creation; }) {
    // Metadata before version 4 always allows automatic topic creation.
    options.least_version = std::max<wire::Version>(options.least_version, 4);
  }
  return {Request::api, options, may_change(request),
          [&request](wire::Version version, std::int32_t correlation_id) {
            return wire::encode_request(request, version, correlation_id, "regent");
          },
          [&response](ByteView frame, wire::Version version) -> Result<Duration> {
            std::shared_ptr<const Bytes> kept;
            if constexpr (requires { response.frame; }) {
              kept = std::make_shared<const Bytes>(frame);
              frame = *kept;
            }
            REGENT_ASSIGN(decoded, wire::decode_response<Response>(frame, version));
            response = std::move(decoded);
            if constexpr (requires { response.frame; }) response.frame = kept;
            if constexpr (requires { response.throttle_time_ms; }) {
              return Duration(response.throttle_time_ms);
            }
            return Duration();
          }};
}

/// Appends to the last topic of a request if it has this name, and otherwise starts another.
template <class Partition>
void add_by_topic(std::vector<wire::ByTopic<Partition>>& topics, const std::string& name,
                  std::type_identity_t<Partition> partition) {
  if (topics.empty() || topics.back().name != name) topics.push_back({name});
  topics.back().partitions.push_back(std::move(partition));
}

/// Whether the response as a whole, or each of its topics or partitions, has this error.
template <class Part>
bool refused_with(const Part& part, wire::KafkaError error) {
  if constexpr (requires { part.error; }) {
    if (part.error == error) return true;
  }
  const auto all_refused = [error](const auto& parts) {
    return !parts.empty() &&
           std::ranges::all_of(parts, [&](const auto& each) { return refused_with(each, error); });
  };
  if constexpr (requires { part.topics; }) return all_refused(part.topics);
  if constexpr (requires { part.partitions.begin(); }) return all_refused(part.partitions);
  return false;
}

}  // namespace regent
