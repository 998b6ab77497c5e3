#include "cluster/store/zookeeper_address.h"

#include <algorithm>
#include <limits>

#include "cluster/base/text.h"
#include "cluster/store/store_rules.h"

namespace regent {
namespace {

constexpr std::uint16_t default_zookeeper_port = 2181;
/// The chroot is repeated in every path of a request, and must fit in a write's overhead twice.
constexpr std::size_t longest_chroot = store_write_overhead / 2;

std::optional<Endpoint> parse_server(std::string_view text) {
  std::string_view host = text.substr(0, text.find(':'));
  std::string_view rest = text.substr(host.size());
  if (const std::size_t close = text.find(']'); text.starts_with('[') && close != text.npos) {
    host = text.substr(1, close - 1);
    rest = text.substr(close + 1);
  }
  std::optional<std::int64_t> port = default_zookeeper_port;
  if (!rest.empty()) port = rest.front() == ':' ? parse_integer(rest.substr(1)) : std::nullopt;
  if (!is_path_step(host) || !port || *port < 1 ||
      *port > std::numeric_limits<std::uint16_t>::max()) {
    return std::nullopt;
  }
  return Endpoint{std::string(host), static_cast<std::uint16_t>(*port)};
}

}  // namespace

Result<ZooKeeperAddress> parse_zookeeper_connect(std::string_view text, std::string digest) {
  const auto refuse = [&](std::string_view why) {
    return fail(ErrorCode::invalid_config,
                "zookeeper.connect is \"{}\": {}; write it as host1:2181,host2:2181/regent",
                printable(text), why);
  };
  const std::string_view servers = text.substr(0, text.find('/'));
  std::string_view chroot = trim(text.substr(servers.size()));
  if (chroot.ends_with('/')) chroot.remove_suffix(1);
  if (chroot.find(',') != chroot.npos) return refuse("the path comes once, after the last server");
  if (chroot == "/" ||
      (!chroot.empty() && !std::ranges::all_of(split(chroot.substr(1), '/'), is_path_step))) {
    return refuse("that is not a ZooKeeper path");
  }
  if (chroot.size() > longest_chroot) {
    return refuse(fmt::format("the path is longer than {} characters", longest_chroot));
  }

  ZooKeeperAddress address{.chroot = std::string(chroot), .digest = std::move(digest)};
  for (const std::string_view piece : split(servers, ',')) {
    if (trim(piece).empty()) continue;
    const auto server = parse_server(trim(piece));
    if (!server) return refuse(fmt::format("\"{}\" is not a host and port", printable(piece)));
    address.servers.push_back(*server);
  }
  if (address.servers.empty()) return refuse("it names no server");
  return address;
}

}  // namespace regent
