#pragma once

// `regent local run` confines a script to a network namespace. The script can still start and stop
// its cluster's brokers, which live outside: such a command is run again out there, on the same
// terminal.

#include <poll.h>

#include <map>
#include <set>

#include "cli/framework/command.h"
#include "cli/local/local_cluster.h"
#include "cluster/sys/descriptor.h"

namespace regent {

/// Moves this process, which must have one thread, into a network namespace in which only the
/// cluster's ports answer. A helper stays outside to relay them, until this process has ended.
Status confine_to(const LocalCluster& cluster);

/// A message with open files attached, sent over a Unix socket of the SOCK_SEQPACKET kind.
struct PassedMessage {
  static constexpr std::size_t most_descriptors = 4;
  std::string text;  ///< Never empty.
  std::vector<Descriptor> descriptors;
};

bool pass_message(int socket, std::string text, const std::vector<int>& descriptors = {});
/// None once the other end has closed.
std::optional<PassedMessage> receive_message(int socket);

/// The socket's name belongs to the network namespace, so only processes in there can connect.
Descriptor listen_for_commands();
/// Runs the command of one connection and gives its caller the exit code, after `before_answer`.
void serve_command(const Descriptor& connection, const std::function<void()>& before_answer);

/// If this process is confined to a cluster whose folder holds `path`, has its own command line run
/// outside, and gives the exit code.
std::optional<ExitCode> run_outside_if_confined(const std::string& path);

/// With its links resolved and a final slash, so that a prefix of it is a folder above it.
std::string resolved_folder(const std::string& folder);

/// Makes ports of this machine's loopback appear on that of another network namespace.
class PortRelay {
 public:
  /// `sockets` are unbound, and belong to that namespace. Each can relay one port.
  explicit PortRelay(std::vector<Descriptor> sockets) : spare_(std::move(sockets)) {}

  /// Relays these ports, and closes the others until a later call names them.
  void serve_only(const std::set<std::uint16_t>& ports);
  /// A port listens inside only while it does outside, so that a stopped broker refuses as usual.
  /// With `open_ones_too` it also checks that the open ones still answer.
  void probe(bool open_ones_too);
  /// Appends what to wait for before calling accept_waiting().
  void watch(std::vector<pollfd>& watched) const;
  /// Accepts the waiting connections, and relays each with two threads of its own.
  void accept_waiting();

 private:
  struct Port {
    Descriptor socket;
    bool is_served = false;
    bool is_open = false;
  };
  void add(std::uint16_t port);
  static void set_open(Port& port, bool open);

  std::vector<Descriptor> spare_;
  std::map<std::uint16_t, Port> ports_;
};

}  // namespace regent
