#include "admin/http/exchange.h"

#include <httplib.h>

#include "cluster/base/text.h"

namespace regent {
namespace {

/// The request line and headers. Real ones take a few hundred bytes, a browser's a few thousand.
constexpr std::size_t max_head_bytes = 16 * kibibyte;
constexpr std::size_t max_path_bytes = kibibyte;
/// Time to transfer the largest body, in either direction, at 1 MB/s.
constexpr Duration body_time = 60s;
constexpr Duration closing_time = 1s;

/// A socket as httplib reads and writes it: buffered, since httplib reads headers byte by byte.
class BoundedStream : public httplib::Stream {
 public:
  BoundedStream(const Socket& socket, Deadline deadline, std::size_t readable)
      : socket_(socket), deadline_(deadline), readable_(readable) {}

  /// Starts a new allowance of time and of bytes to read.
  void allow(Duration time, std::size_t readable) {
    deadline_ = Deadline::of(time, deadline_.interrupt);
    readable_ = readable;
  }
  const std::optional<Error>& failure() const { return failure_; }

  ssize_t read(char* into, std::size_t most) override {
    if (readable_ == 0) return -1;
    if (unread_.empty()) {
      const Result<std::size_t> got = socket_.read_some(buffer_.data(), buffer_.size(), deadline_);
      if (!got) return failed(got.error());
      unread_ = {buffer_.data(), *got};
    }
    const std::size_t count = unread_.copy(into, std::min(most, readable_));
    unread_.remove_prefix(count);
    readable_ -= count;
    return static_cast<ssize_t>(count);
  }

  ssize_t write(const char* from, std::size_t count) override {
    const Status written = socket_.write_all({from, count}, deadline_);
    return written ? static_cast<ssize_t>(count) : failed(written.error());
  }

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  /// Hides the descriptor: httplib only uses it to refuse those above 1023, as on a busy broker.
  socket_t socket() const override { return INVALID_SOCKET; }

 private:
  ssize_t failed(Error error) {
    failure_ = std::move(error);
    return -1;
  }

  const Socket& socket_;
  Deadline deadline_;
  std::size_t readable_;
  Bytes buffer_ = Bytes(64 * kibibyte, '\0');
  ByteView unread_;
  std::optional<Error> failure_;
};

struct OneRequestClient : httplib::ClientImpl {
  using ClientImpl::ClientImpl;
  using ClientImpl::process_request;
};

/// Answers from the pre-routing hook, so that neither httplib's regular expressions nor its
/// unbounded readers of chunked and compressed bodies ever run.
class OneRequestServer : httplib::Server {
 public:
  OneRequestServer(const Socket& socket, const HttpService& service, const Interrupt& stop)
      : service_(service), stream_(socket, Deadline::of(http_head_time, &stop), max_head_bytes) {
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      fill(response, answer(request));
      return HandlerResponse::Handled;
    });
    set_exception_handler([this](const auto&, httplib::Response& response, const auto&) {
      fill(response, service_.refuse(500, {ErrorCode::internal, "the server failed to answer"}));
    });
    set_error_handler(HandlerWithResponse([this](const auto&, httplib::Response& response) {
      if (!response.body.empty()) return HandlerResponse::Unhandled;
      fill(response, refusal(response.status, "the request is malformed, too long or too slow"));
      return HandlerResponse::Handled;
    }));
  }

  void serve() {
    bool closed = false;
    const auto prepare = [](httplib::Request& request) {
      request.ranges = {};
      request.headers.erase("Accept-Encoding");  // httplib's brotli takes seconds for a megabyte.
    };
#ifdef REGENT_HTTPLIB_TAKES_ADDRESSES
    process_request(stream_, "", 0, "", 0, true, closed, prepare);
#else
    process_request(stream_, true, closed, prepare);
#endif
  }

 private:
  HttpResponse refusal(int status, std::string message) const {
    return service_.refuse(status, {ErrorCode::invalid_input, std::move(message)});
  }

  HttpResponse answer(const httplib::Request& received) {
    if (received.path.size() > max_path_bytes) return refusal(414, "the path is too long");
    if (received.has_header("Transfer-Encoding")) {
      return refusal(411, "send the body whole, with a Content-Length");
    }
    if (received.has_header("Content-Encoding")) return refusal(415, "send the body uncompressed");
    HttpRequest request{received.method, received.path, received.params};
    for (const auto& [name, value] : received.headers) request.headers[lower_case(name)] = value;

    const std::string declared = request.header("content-length");
    const std::int64_t length = declared.empty() ? 0 : parse_integer(declared).value_or(-1);
    if (length < 0) return refusal(400, "the Content-Length is not a number");
    if (std::cmp_greater(length, max_http_body_bytes)) {
      return refusal(413, fmt::format("the body is over {} MiB", max_http_body_bytes / mebibyte));
    }
    if (auto refused = service_.screen(request, length)) return *std::move(refused);
    stream_.allow(body_time, length);
    std::array<char, 16 * kibibyte> chunk{};
    while (std::ssize(request.body) < length) {
      const ssize_t count = stream_.read(chunk.data(), chunk.size());
      if (count <= 0) return refusal(400, "the body ended before its Content-Length");
      request.body.append(chunk.data(), count);
      // Reserve the rest now: growth by doubling could take three times the budgeted length.
      if (std::ssize(request.body) >= length / 8) request.body.reserve(length);
    }
    return service_.answer(request);
  }

  void fill(httplib::Response& response, HttpResponse given) {
    stream_.allow(body_time, 0);
    response.status = given.status;
    response.body = std::move(given.body);
    response.set_header("Content-Type", given.content_type);
    response.set_header("X-Content-Type-Options", "nosniff");
    response.set_header("Cache-Control", "no-store");
    for (const auto& [name, value] : given.headers) response.set_header(name, value);
  }

  const HttpService& service_;
  BoundedStream stream_;
};

}  // namespace

std::string HttpRequest::header(std::string_view name) const {
  const auto found = headers.find(std::string(name));
  return found == headers.end() ? "" : found->second;
}

Result<HttpResponse> send_http(const Socket& socket, const Endpoint& server,
                               const HttpRequest& request, const Deadline& deadline,
                               std::size_t most_bytes) {
  httplib::Request sent;
  sent.method = request.method;
  sent.path = request.path;
  char separator = '?';
  for (const auto& [name, value] : request.query) {
    sent.path += fmt::format("{}{}={}", std::exchange(separator, '&'), name,
                             httplib::detail::encode_query_param(value));
  }
  for (const auto& [name, value] : request.headers) sent.set_header(name, value);
  sent.body = request.body;

  OneRequestClient client(server.host, server.port);
  client.set_url_encode(false);
  client.set_decompress(false);
  BoundedStream stream(socket, deadline, most_bytes);
  httplib::Response received;
  httplib::Error error = httplib::Error::Success;
  try {
    if (client.process_request(stream, sent, received, true, error)) {
      HttpResponse response{received.status, std::move(received.body),
                            received.get_header_value("Content-Type")};
      for (const auto& [name, value] : received.headers) response.headers[lower_case(name)] = value;
      return response;
    }
  } catch (const std::exception& exception) {
    return Error{ErrorCode::unreachable, printable(exception.what())};
  }
  return stream.failure().value_or(Error{ErrorCode::unreachable, "closed without an HTTP reply"});
}

void serve_http(const Socket& socket, const HttpService& service, const Interrupt& stop) {
  OneRequestServer(socket, service, stop).serve();
  socket.finish(Deadline::of(closing_time, &stop));
}

}  // namespace regent
