#include "cluster/net/tls_stream.h"

#include <array>

#include "cluster/base/logging.h"

namespace regent {
namespace {

/// Large enough to make system calls cheap. An idle connection keeps buffers of these sizes.
constexpr std::size_t tls_read_bytes = 32 * kibibyte;
constexpr std::size_t tls_write_bytes = 64 * kibibyte;

/// Bytes being written. Pending writes share it, so that close_notify can outlive its stream.
struct TlsOutput : std::enable_shared_from_this<TlsOutput> {
  explicit TlsOutput(std::unique_ptr<Stream> under) : stream(std::move(under)) {}

  void send(Bytes bytes, const Callback<bool>& done) {
    held = std::move(bytes);
    rest = held;
    send_rest(done);
  }

  void send_rest(const Callback<bool>& done) {
    stream->write_some({&rest, 1}, [self = shared_from_this(), done](std::size_t count) {
      self->rest.remove_prefix(count);
      if (count > 0 && !self->rest.empty()) return self->send_rest(done);
      Bytes().swap(self->held);
      done(count > 0);
    });
  }

  std::unique_ptr<Stream> stream;
  Bytes held;
  ByteView rest;
};

class TlsStream final : public Stream {
 public:
  TlsStream(EventLoop& loop, std::unique_ptr<Stream> inner, TlsSession session)
      : loop_(loop),
        out_(std::make_shared<TlsOutput>(std::move(inner))),
        session_(std::move(session)) {}

  void open(Callback<std::optional<CloseReason>> done) override {
    inner().open([this, done = std::move(done)](std::optional<CloseReason> failure) {
      failure ? done(failure) : shake_hands(done);
    });
  }

  void read_some(std::span<char> into, Moved done) override {
    if (const std::optional<std::size_t> count = decrypt(into)) {
      return loop_.post([done = std::move(done), count] { done(*count); });
    }
    await_plain(into, done);
  }

  void write_some(std::span<const ByteView> pieces, Moved done) override {
    std::size_t taken = 0;
    for (const ByteView whole : pieces) {
      const ByteView piece = whole.substr(0, tls_write_bytes - taken);
      if (!session_.write(piece)) return loop_.post([done = std::move(done)] { done(0); });
      taken += piece.size();
    }
    out_->send(session_.take_output(),
               [taken, done = std::move(done)](bool sent) { done(sent ? taken : 0); });
  }

  std::size_t available() override { return session_.unread_bytes() + inner().available(); }

  void finish_writing() override {
    session_.send_close_notify();
    out_->send(session_.take_output(), [out = out_](bool) { out->stream->finish_writing(); });
  }

  void close() override { inner().close(); }
  std::string remote() const override { return out_->stream->remote(); }
  std::optional<std::string> certified_name() const override { return session_.peer_subject(); }

 private:
  Stream& inner() { return *out_->stream; }

  void receive(const Callback<bool>& done) {
    inner().read_some({incoming_.get(), tls_read_bytes}, [this, done](std::size_t count) {
      if (count > 0) session_.feed({incoming_.get(), count});
      done(count > 0);
    });
  }

  void complain(const Error& error) const {
    log_sparingly(fmt::format("closing the connection with {}: {}", remote(), error.message));
  }

  void shake_hands(const Callback<std::optional<CloseReason>>& done) {
    const Result<bool> shaken = session_.shake_hands();
    if (!shaken) complain(shaken.error());
    const auto go_on = [this, done, shaken](bool sent) {
      if (!sent || !shaken) return done(CloseReason::closed);
      if (*shaken) return done(std::nullopt);
      receive([this, done](bool more) { more ? shake_hands(done) : done(CloseReason::closed); });
    };
    Bytes output = session_.take_output();
    output.empty() ? go_on(true) : out_->send(std::move(output), go_on);
  }

  /// None if more has to arrive first.
  std::optional<std::size_t> decrypt(std::span<char> into) {
    const Result<std::optional<std::size_t>> count = session_.read(into);
    if (count) return *count;
    complain(count.error());
    return 0;
  }

  void await_plain(std::span<char> into, const Moved& done) {
    receive([this, into, done](bool more) {
      const std::optional<std::size_t> count = more ? decrypt(into) : 0;
      count ? done(*count) : await_plain(into, done);
    });
  }

  EventLoop& loop_;
  std::shared_ptr<TlsOutput> out_;
  TlsSession session_;
  std::unique_ptr<char[]> incoming_ = std::make_unique_for_overwrite<char[]>(tls_read_bytes);
};

}  // namespace

std::unique_ptr<Stream> over_tls(EventLoop& loop, std::unique_ptr<Stream> inner,
                                 TlsSession session) {
  return std::make_unique<TlsStream>(loop, std::move(inner), std::move(session));
}

}  // namespace regent
