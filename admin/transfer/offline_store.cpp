#include "admin/transfer/offline_store.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <fstream>
#include <sstream>

#include "cluster/base/text.h"
#include "cluster/sys/descriptor.h"
#include "cluster/sys/program_path.h"

namespace regent {
namespace {

/// A path that reopens the descriptor's file at offset 0.
std::string path_of(const Descriptor& file) {
  return fmt::format("/proc/self/fd/{}", file.number());
}

}  // namespace

StoreLocation StoreLocation::of(const BrokerConfig& config) {
  return {config.id,
          config.advertised,
          config.metadata_dir,
          config.zookeeper_connect,
          config.security.zookeeper_digest,
          config.zookeeper_session_timeout,
          config.quorum_voters};
}

std::string StoreLocation::describe() const {
  if (!quorum_voters.empty()) return "the quorum's folder " + printable(metadata_dir);
  if (!zookeeper_connect.empty()) return "ZooKeeper at " + printable(zookeeper_connect);
  return "the embedded store at " + printable(metadata_dir);
}

Result<Bytes> run_offline_request(const OfflineRequest& request) {
  REGENT_ASSIGN(program, broker_program());
  // Use in-memory files: a request may hold ZooKeeper's password, and may not fit in a pipe.
  const Descriptor input(::memfd_create("request", MFD_CLOEXEC));
  const Descriptor output(::memfd_create("reply", MFD_CLOEXEC));
  if (!output || !(std::ofstream(path_of(input)) << wire::packed(request) << std::flush)) {
    return fail(ErrorCode::io_error, "cannot make a request for regent-broker: {}",
                std::strerror(errno));
  }

  std::string flag(offline_store_flag);
  std::string version = REGENT_VERSION;
  const std::array<char*, 4> words{program.data(), flag.data(), version.data(), nullptr};
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child == 0) {
    // An import must not go on behind the back of a user who has killed it.
    if (::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && ::getppid() == parent &&
        ::dup2(input.number(), STDIN_FILENO) >= 0 && ::dup2(output.number(), STDOUT_FILENO) >= 0) {
      ::execv(words[0], words.data());
    }
    ::_exit(127);
  }
  if (child < 0)
    return fail(ErrorCode::failed, "cannot run regent-broker: {}", std::strerror(errno));
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFSIGNALED(status)) {
    return fail(ErrorCode::failed,
                "regent-broker was ended by signal {}, perhaps partway; run the command again",
                WTERMSIG(status));
  }

  std::ostringstream written;
  written << std::ifstream(path_of(output)).rdbuf();
  std::optional<OfflineReply> reply = wire::unpacked<OfflineReply>(written.view());
  if (!reply)
    return fail(ErrorCode::failed, "{} cannot be run, or gave no answer", printable(program));
  if (const Error* error = std::get_if<Error>(&*reply)) return *error;
  return std::get<Bytes>(*std::move(reply));
}

}  // namespace regent
