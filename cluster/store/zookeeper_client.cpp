#include "cluster/store/zookeeper_client.h"

#include <zookeeper/zookeeper.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "cluster/base/logging.h"
#include "cluster/base/text.h"
#include "cluster/sys/tcp.h"

namespace regent {

/// What the library's completion thread touches. Everything but the handle is under the mutex.
struct ZooClient::Shared {
  zhandle_t* handle = nullptr;
  WakeupEvent wakeup;
  std::mutex mutex;
  std::condition_variable changed;
  std::optional<Instant> disconnected_since;
  std::int64_t session = 0;
  Duration granted_timeout{};
  std::string pending_digest;  ///< Cleared once the library has accepted it.
  bool expired = false;
  bool has_unsent_offsets = false;
  bool interrupted = false;
};

/// Requests sent together. The library may answer after the caller has given up, so each request
/// shares the batch, which also keeps the buffers of a multi.
struct ZooClient::Batch {
  struct Ticket {
    std::shared_ptr<Batch> batch;
    std::size_t index = 0;
  };

  Shared& shared;
  std::size_t unanswered = 0;
  std::vector<ZooNode> nodes;
  int code = ZOK;  ///< The first failure.
  std::size_t failed = 0;
  std::vector<ZooWrite> writes;
  std::vector<zoo_op_result_t> results;

  static void complete(const void* context, int code, const Stat* stat, ZooNode node = {}) {
    const std::unique_ptr<const Ticket> ticket(static_cast<const Ticket*>(context));
    Batch& batch = *ticket->batch;
    const std::lock_guard lock(batch.shared.mutex);
    if (code == ZOK && stat != nullptr) {
      node.exists = true;
      node.version = stat->version;
      node.owner = stat->ephemeralOwner;
      node.child_count = stat->numChildren;
      node.has_data = stat->dataLength > 0;
      batch.nodes[ticket->index] = std::move(node);
    }
    const bool merely_absent = code == ZNONODE && batch.writes.empty();
    if (batch.code == ZOK && !merely_absent) {
      batch.code = code;
      batch.failed = ticket->index;
    }
    if (--batch.unanswered == 0) batch.shared.changed.notify_all();
  }

  static void on_done(int code, const void* ticket) { complete(ticket, code, nullptr); }
  static void on_sync(int code, const char*, const void* ticket) { on_done(code, ticket); }
  static void on_stat(int code, const Stat* stat, const void* ticket) {
    complete(ticket, code, stat);
  }
  static void on_data(int code, const char* data, int size, const Stat* stat, const void* ticket) {
    complete(ticket, code, stat, {.data = code == ZOK && size > 0 ? std::string(data, size) : ""});
  }
  static void on_children(int code, const String_vector* names, const Stat* stat,
                          const void* ticket) {
    ZooNode node;
    if (code == ZOK) node.children.assign(names->data, names->data + names->count);
    complete(ticket, code, stat, std::move(node));
  }
  static void on_acl(int code, ACL_vector* acl, Stat* stat, const void* ticket) {
    ZooNode node;
    for (std::int32_t index = 0; code == ZOK && index < acl->count; ++index) {
      const ACL& entry = acl->data[index];
      node.anyone_may_write |=
          std::string_view(entry.id.scheme) == "world" && entry.perms != ZOO_PERM_READ;
    }
    complete(ticket, code, stat, std::move(node));
  }

  static int send(zhandle_t* handle, const ZooRead& read, const Ticket* ticket) {
    const char* path = read.path.c_str();
    const int watch = read.watch ? 1 : 0;
    switch (read.kind) {
      case ZooRead::Kind::sync:
        return zoo_async(handle, path, on_sync, ticket);
      case ZooRead::Kind::stat:
        return zoo_aexists(handle, path, watch, on_stat, ticket);
      case ZooRead::Kind::data:
        return zoo_aget(handle, path, watch, on_data, ticket);
      case ZooRead::Kind::children:
        return zoo_aget_children2(handle, path, watch, on_children, ticket);
      case ZooRead::Kind::acl:
        return zoo_aget_acl(handle, path, on_acl, ticket);
      case ZooRead::Kind::protect:
        return zoo_aset_acl(handle, path, ZooWrite::any_version, &ZOO_CREATOR_ALL_ACL, on_done,
                            ticket);
    }
    return ZBADARGUMENTS;
  }
};

namespace {

/// Longer than an ensemble takes to elect, and short enough for a quick failure.
constexpr Duration reconnect_grace = 1s;
/// The server's default jute.maxbuffer. It answers a longer request by dropping the connection.
constexpr std::size_t largest_request = 1'048'575;
/// What a create, the longest operation, encodes beside its path and data.
constexpr std::size_t operation_overhead = 48;

using ZooClock = std::chrono::steady_clock;

/// The library refuses a login between two attempts to connect, so it is given once connected. From
/// then on the library sends it first on every connection of the session.
bool log_in(zhandle_t* handle, std::string& digest) {
  if (digest.empty()) return true;
  const int size = static_cast<int>(digest.size());
  if (zoo_add_auth(handle, "digest", digest.data(), size, nullptr, nullptr) != ZOK) return false;
  digest.clear();
  return true;
}

void on_event(zhandle_t* handle, int type, int state, const char* /*path*/, void* context) {
  auto& shared = *static_cast<ZooClient::Shared*>(context);
  const bool connected = type == ZOO_SESSION_EVENT && state == ZOO_CONNECTED_STATE;
  const std::lock_guard lock(shared.mutex);
  if (connected && log_in(handle, shared.pending_digest)) {
    shared.disconnected_since.reset();
    shared.session = zoo_client_id(handle)->client_id;
    shared.granted_timeout = Duration(zoo_recv_timeout(handle));
  } else if (type == ZOO_SESSION_EVENT) {
    if (!shared.disconnected_since) shared.disconnected_since = ZooClock::now();
    shared.expired |= state == ZOO_EXPIRED_SESSION_STATE || state == ZOO_AUTH_FAILED_STATE;
  }
  shared.has_unsent_offsets = true;
  shared.changed.notify_all();
  shared.wakeup.signal();
}

/// The library refuses the whole list if one name in it does not resolve.
bool resolves(const std::string& host) { return resolve({host}, Lookup::name_server).ok(); }

bool is_lost_connection(int code) {
  return code == ZCONNECTIONLOSS || code == ZOPERATIONTIMEOUT || code == ZCLOSING ||
         code == ZSESSIONEXPIRED || code == ZSESSIONMOVED || code == ZINVALIDSTATE;
}

std::string refusal_words(int code) {
  return code == ZNOAUTH ? "its ACL is for another user; check regent.zookeeper.digest"
                         : zerror(code);
}

zoo_op_t encoded(const ZooWrite& write, bool has_digest) {
  zoo_op_t operation{};
  const char* path = write.path.c_str();
  const auto size = static_cast<int>(write.data.size());
  if (write.kind == ZooWrite::Kind::check) {
    zoo_check_op_init(&operation, path, write.version);
  } else if (write.kind == ZooWrite::Kind::erase) {
    zoo_delete_op_init(&operation, path, write.version);
  } else if (write.kind == ZooWrite::Kind::set) {
    zoo_set_op_init(&operation, path, write.data.data(), size, write.version, nullptr);
  } else {
    const int mode =
        write.kind == ZooWrite::Kind::create_ephemeral ? ZOO_EPHEMERAL : ZOO_PERSISTENT;
    const bool is_private = has_digest && write.kind != ZooWrite::Kind::create_shared;
    zoo_create_op_init(&operation, path, write.data.data(), size,
                       is_private ? &ZOO_CREATOR_ALL_ACL : &ZOO_OPEN_ACL_UNSAFE, mode, nullptr, 0);
  }
  return operation;
}

}  // namespace

ZooClient::ZooClient(std::vector<Endpoint> servers, Duration session_timeout, std::string digest)
    : servers_(std::move(servers)),
      session_timeout_(session_timeout),
      digest_(std::move(digest)),
      shared_(std::make_unique<Shared>()) {
  std::vector<std::string> names;
  names.reserve(servers_.size());
  for (const Endpoint& server : servers_) names.push_back(to_string(server));
  name_ = "ZooKeeper at " + join(names, ",");
  // The library would print every attempt to connect. The store logs changes of state itself.
  static std::once_flag silenced;
  std::call_once(silenced, [] { zoo_set_debug_level(ZooLogLevel{}); });
}

ZooClient::~ZooClient() { close(); }

const Descriptor& ZooClient::change_event() const { return shared_->wakeup; }

bool ZooClient::take_news() {
  const std::lock_guard lock(shared_->mutex);
  return std::exchange(shared_->has_unsent_offsets, false);
}

void ZooClient::interrupt() {
  const std::lock_guard lock(shared_->mutex);
  shared_->interrupted = true;
  shared_->changed.notify_all();
}

std::int64_t ZooClient::session() const {
  const std::lock_guard lock(shared_->mutex);
  return shared_->session;
}

Status ZooClient::renew_if_ended() {
  if (shared_->handle != nullptr) {
    const std::lock_guard lock(shared_->mutex);
    const auto& since = shared_->disconnected_since;
    const bool timed_out = since && ZooClock::now() - *since > shared_->granted_timeout;
    if (!shared_->expired && !timed_out) return {};
    if (shared_->session != 0) log_warning("the session with {} has expired", name_);
  }
  close();
  return open();
}

Status ZooClient::open() {
  std::vector<std::string> usable;
  for (const auto& [host, port] : servers_) {
    if (resolves(host)) usable.push_back(fmt::format("{}:{}", host, port));
  }
  if (usable.empty()) return fail(ErrorCode::store_unavailable, "{}: unknown host", name_);
  {
    const std::lock_guard lock(shared_->mutex);
    shared_->disconnected_since = ZooClock::now();
    shared_->granted_timeout = session_timeout_;
    shared_->pending_digest = digest_;
    shared_->expired = false;
  }
  shared_->handle =
      zookeeper_init(join(usable, ",").c_str(), on_event,
                     static_cast<int>(session_timeout_.count()), nullptr, shared_.get(), 0);
  if (shared_->handle == nullptr) {
    return fail(ErrorCode::store_unavailable, "cannot start a client for {}: {}", name_,
                std::generic_category().message(errno));
  }
  // Otherwise a slow name server stalls the pings. Each new session resolves the names afresh.
  zoo_set_servers_resolution_delay(shared_->handle, -1);
  return {};
}

void ZooClient::close() {
  if (shared_->handle != nullptr) zookeeper_close(std::exchange(shared_->handle, nullptr));
  const std::lock_guard lock(shared_->mutex);
  shared_->session = 0;
}

bool ZooClient::await_connection(Instant deadline) {
  std::unique_lock lock(shared_->mutex);
  const auto hopeless = [this] {
    return shared_->interrupted || shared_->expired || shared_->handle == nullptr;
  };
  shared_->changed.wait_until(lock, deadline,
                              [&] { return hopeless() || !shared_->disconnected_since; });
  return !hopeless() && !shared_->disconnected_since;
}

Status ZooClient::ready(Instant deadline) {
  std::unique_lock lock(shared_->mutex);
  const Instant since = shared_->disconnected_since.value_or(ZooClock::now());
  lock.unlock();
  if (!await_connection(std::min(deadline, since + reconnect_grace))) {
    return fail(ErrorCode::store_unavailable, "no connection to {}", name_);
  }
  if (ZooClock::now() >= deadline) {
    return fail(ErrorCode::store_unavailable, "{} does not answer in time", name_);
  }
  return {};
}

bool ZooClient::await(const Batch& batch, Instant deadline) {
  std::unique_lock lock(shared_->mutex);
  shared_->changed.wait_until(lock, deadline,
                              [&] { return shared_->interrupted || batch.unanswered == 0; });
  return batch.unanswered == 0;
}

Result<std::vector<ZooNode>> ZooClient::read(const std::vector<ZooRead>& reads, Instant deadline) {
  while (true) {
    REGENT_TRY(ready(deadline));
    const auto batch =
        std::make_shared<Batch>(Batch{*shared_, reads.size(), std::vector<ZooNode>(reads.size())});
    for (std::size_t index = 0; index < reads.size(); ++index) {
      const auto* ticket = new Batch::Ticket{batch, index};
      const int code = Batch::send(shared_->handle, reads[index], ticket);
      if (code != ZOK) Batch::on_done(code, ticket);
    }
    if (!await(*batch, deadline) || is_lost_connection(batch->code)) continue;
    if (batch->code == ZOK) return std::move(batch->nodes);
    return fail(ErrorCode::store_unavailable, "{} refuses to read {}: {}", name_,
                printable(reads[batch->failed].path), refusal_words(batch->code));
  }
}

Result<ZooOutcome> ZooClient::write(std::vector<ZooWrite> writes, Instant deadline) {
  const auto batch = std::make_shared<Batch>(Batch{*shared_, 1});
  batch->writes = std::move(writes);
  batch->results.resize(batch->writes.size());
  std::vector<zoo_op_t> operations;
  std::size_t size = operation_overhead;
  for (const ZooWrite& write : batch->writes) {
    operations.push_back(encoded(write, has_digest()));
    size += operation_overhead + write.path.size() + write.data.size();
  }
  if (size > largest_request) {
    return fail(ErrorCode::invalid_input, "a request of {} bytes is too large for {}", size, name_);
  }

  REGENT_TRY(ready(deadline));
  const auto* ticket = new Batch::Ticket{batch};
  const int sent = zoo_amulti(shared_->handle, static_cast<int>(operations.size()),
                              operations.data(), batch->results.data(), Batch::on_done, ticket);
  if (sent != ZOK) Batch::on_done(sent, ticket);
  if (!await(*batch, deadline)) return ZooOutcome::unanswered;

  // Only the overall code counts: operations that were rolled back report success.
  const int code = batch->code;
  if (code == ZOK) return ZooOutcome::done;
  if (code == ZBADVERSION || code == ZNONODE || code == ZNODEEXISTS || code == ZNOTEMPTY) {
    return ZooOutcome::conflict;
  }
  // Every error of the client or the connection leaves the outcome open.
  if (is_lost_connection(code) || code > ZAPIERROR) return ZooOutcome::unanswered;
  return fail(ErrorCode::store_unavailable, "{} refuses a write: {}", name_, refusal_words(code));
}

}  // namespace regent
