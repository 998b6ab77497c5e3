#pragma once

// One HTTP request and its response on one connection, from either side. cpp-httplib speaks the
// protocol; the sockets, deadlines and limits are ours, because version 0.11 enforces too few.

#include <limits>
#include <map>

#include "cluster/config/files/listeners.h"
#include "cluster/sys/socket.h"

namespace regent {

/// The content type of every request and reply, except the metrics and the status page.
inline constexpr std::string_view json_media_type = "application/json; charset=utf-8";
/// Enough for a plan of about a million partitions.
inline constexpr std::size_t max_http_body_bytes = 64 * mebibyte;
/// The time allowed for the TLS handshake, and again for the request line and headers.
inline constexpr Duration http_head_time = 5s;

struct HttpRequest {
  std::string method = "GET";
  std::string path;
  std::multimap<std::string, std::string> query;  ///< Not encoded.
  std::map<std::string, std::string> headers;     ///< Names in lower case.
  std::string body;

  /// Empty if there is none.
  std::string header(std::string_view name) const;
};

struct HttpResponse {
  int status = 200;
  std::string body;
  std::string content_type{json_media_type};
  /// Extra headers that a server may set. A client gets them all, with names in lower case.
  std::map<std::string, std::string> headers;
};

/// Sends one request and follows no redirect. Errors are those of Socket; after one, the server may
/// still have acted on the request. A response of more than `most_bytes` counts as none.
Result<HttpResponse> send_http(const Socket& socket, const Endpoint& server,
                               const HttpRequest& request, const Deadline& deadline,
                               std::size_t most_bytes = std::numeric_limits<std::size_t>::max());

struct HttpService {
  /// Called before the body is read. Returning a response refuses the request.
  std::function<std::optional<HttpResponse>(const HttpRequest&, std::size_t body_bytes)> screen;
  /// Gets a request whose body has arrived whole.
  std::function<HttpResponse(const HttpRequest&)> answer;
  /// Builds the response to a request that is malformed, too large or too slow.
  std::function<HttpResponse(int status, const Error&)> refuse;
};

/// Reads one request and writes its response, each within a bound, or until `stop` is raised.
void serve_http(const Socket& socket, const HttpService& service, const Interrupt& stop);

}  // namespace regent
