#include "cluster/config/files/listeners.h"

#include <algorithm>
#include <cctype>
#include <limits>
#include <tuple>

#include "cluster/base/text.h"
#include "cluster/config/files/broker_security.h"

namespace regent {
namespace {

constexpr const char* loopback_host = "127.0.0.1";
constexpr int admin_port_offset = 1000;
constexpr int highest_port = std::numeric_limits<std::uint16_t>::max();

struct NamedListener {
  std::string name;  ///< As written; names compare without case.
  Endpoint endpoint;
  SecurityProtocol protocol;
  bool is(std::string_view other) const { return lower_case(name) == lower_case(other); }
};

bool is_wildcard_host(std::string_view host) { return host == "0.0.0.0" || host == "::"; }

Result<std::vector<NamedListener>> read_listeners(const FileSettings& settings,
                                                  const std::string& key) {
  std::vector<NamedListener> listeners;
  for (const std::string& item : settings.list(key)) {
    const std::size_t mark = item.find("://");
    const bool named = mark != std::string::npos && mark > 0;
    const auto endpoint = named ? parse_listen_address(item.substr(mark + 3)) : std::nullopt;
    if (!endpoint) {
      return settings.blame(key, fmt::format("must be a list of NAME://host:port with ports from 1 "
                                             "to 65535, such as PLAINTEXT://:9092, not '{}'",
                                             item));
    }
    const NamedListener listener{item.substr(0, mark), *endpoint};
    for (const NamedListener& other : listeners) {
      if (other.is(listener.name)) return settings.blame(key, "repeats the name " + other.name);
    }
    listeners.push_back(listener);
  }
  return listeners;
}

Result<SecurityProtocol> protocol_of(const FileSettings& settings, const NamedListener& listener) {
  const std::string map_key = "listener.security.protocol.map";
  std::string protocol = lower_case(listener.name);
  for (const std::string& item : settings.list(map_key)) {
    const std::vector<std::string_view> parts = split(item, ':');
    if (parts.size() != 2) {
      return settings.blame(map_key,
                            fmt::format("must be a list of NAME:PROTOCOL, not '{}'", item));
    }
    if (listener.is(trim(parts[0]))) protocol = lower_case(trim(parts[1]));
  }
  if (const auto known = protocol_named(protocol)) return *known;
  return settings.blame("listeners",
                        fmt::format("names {0}, whose protocol is unknown; add {0}:PLAINTEXT or "
                                    "{0}:SASL_SSL to {1}",
                                    listener.name, map_key));
}

Result<std::ptrdiff_t> inter_broker_listener(FileSettings& settings,
                                             const std::vector<NamedListener>& listeners) {
  const std::string name_key = "inter.broker.listener.name";
  const std::string protocol_key = "security.inter.broker.protocol";
  const std::optional<std::string> protocol = settings.security().find(protocol_key);
  const auto has_protocol = [&](const NamedListener& listener) {
    return listener.protocol == (protocol ? protocol_named(*protocol) : listeners.front().protocol);
  };
  if (settings.has(name_key)) {
    const std::string name = settings.text(name_key);
    const auto named = std::ranges::find_if(listeners, [&](const auto& it) { return it.is(name); });
    if (named == listeners.end()) {
      return settings.blame(name_key, fmt::format("is {}, which is not among the listeners", name));
    }
    if (!protocol || has_protocol(*named)) return named - listeners.begin();
    return settings.security().blame(protocol_key, "is not the protocol of " + named->name);
  }
  // Whoever reaches that listener without a login can act as a broker, so it is never guessed.
  if (!protocol && !std::ranges::all_of(listeners, has_protocol)) {
    return settings.blame("listeners", fmt::format("differ in their security; set {} to the one "
                                                   "that brokers use among themselves",
                                                   name_key));
  }
  const auto found = std::ranges::find_if(listeners, has_protocol);
  if (found != listeners.end()) return found - listeners.begin();
  return settings.security().blame(protocol_key, "is not the protocol of any listener");
}

/// The listeners to open, with the one that brokers use among themselves first.
Result<std::vector<NamedListener>> served_listeners(FileSettings& settings) {
  REGENT_ASSIGN(listeners, read_listeners(settings, "listeners"));
  for (const std::string& name : settings.list("controller.listener.names")) {
    std::erase_if(listeners, [&](const NamedListener& listener) { return listener.is(name); });
  }
  if (listeners.empty()) {
    return settings.blame("listeners", "has no listener for clients; add PLAINTEXT://:9092");
  }
  std::set<Endpoint> taken;
  for (NamedListener& listener : listeners) {
    REGENT_ASSIGN(protocol, protocol_of(settings, listener));
    listener.protocol = protocol;
    if (listener.endpoint.host.empty()) listener.endpoint.host = loopback_host;
    if (!taken.insert(listener.endpoint).second) {
      return settings.blame("listeners", "repeats the address " + to_string(listener.endpoint));
    }
  }
  REGENT_ASSIGN(chosen, inter_broker_listener(settings, listeners));
  std::rotate(listeners.begin(), listeners.begin() + chosen, listeners.begin() + chosen + 1);
  return listeners;
}

Result<Endpoint> advertised_endpoint(const FileSettings& settings, const NamedListener& served) {
  const std::string key = "advertised.listeners";
  REGENT_ASSIGN(listeners, read_listeners(settings, key));
  Endpoint advertised = served.endpoint;
  if (settings.has(key)) {
    const auto found = std::ranges::find_if(
        listeners, [&](const NamedListener& listener) { return listener.is(served.name); });
    if (found == listeners.end()) {
      return settings.blame(key, fmt::format("has no address for the listener {}", served.name));
    }
    advertised.port = found->endpoint.port;
    if (!found->endpoint.host.empty()) advertised.host = found->endpoint.host;
  }
  if (!is_wildcard_host(advertised.host)) return advertised;
  return settings.blame(settings.has(key) ? key : "listeners",
                        fmt::format("would send clients to {}, which is not an address; set "
                                    "advertised.listeners={}://THIS-HOST:{}",
                                    advertised.host, served.name, advertised.port));
}

/// Unless one is named: the first of those that let in the most administrators safely.
Result<std::size_t> listener_for_api(const FileSettings& settings,
                                     const std::vector<ClientListener>& all) {
  const std::string key = "regent.admin.listener.name";
  const auto rank = [](const ClientListener& each) {
    const BrokerSecurity& it = each.security;
    return std::tuple(it.turns_strangers_away() && it.admin_uses_tls(), !it.mechanisms.empty(),
                      it.has_users());
  };
  if (!settings.has(key)) return std::size_t(std::ranges::max_element(all, {}, rank) - all.begin());
  const auto named = std::ranges::find(all, lower_case(settings.text(key)), &ClientListener::name);
  if (named == all.end()) {
    return settings.blame(
        key, fmt::format("is {}, which is not among the listeners", settings.text(key)));
  }
  const auto has_users = [](const ClientListener& each) { return each.security.has_users(); };
  if (has_users(*named) || std::ranges::none_of(all, has_users)) {
    return std::size_t(named - all.begin());
  }
  return settings.blame(key, "names a listener without logins, though another has them");
}

Result<Endpoint> admin_endpoint(const FileSettings& settings, const ClientListener& beside) {
  const Endpoint& kafka = beside.listener;
  const BrokerSecurity& security = beside.security;
  const std::string key = "regent.admin.listener";
  if (!settings.has(key)) {
    if (kafka.port + admin_port_offset > highest_port) {
      return settings.blame("listeners", fmt::format("leaves no room for the admin port, 1000 "
                                                     "higher; set {}=127.0.0.1:PORT",
                                                     key));
    }
    const bool is_as_safe = security.turns_strangers_away() && security.admin_uses_tls();
    // Brokers on 127.0.0.2, 127.0.0.3 and so on may share a port number.
    return Endpoint{is_as_safe || kafka.host.starts_with("127.") ? kafka.host : loopback_host,
                    static_cast<std::uint16_t>(kafka.port + admin_port_offset)};
  }
  const std::optional<HttpUrl> url = parse_http_url(settings.text(key));
  if (!url) {
    return settings.blame(key, fmt::format("must be host:port, not '{}'", settings.text(key)));
  }
  Endpoint admin = url->endpoint;
  if (admin.host.empty()) admin.host = loopback_host;
  return admin;
}

Result<std::string> advertised_admin_url(const FileSettings& settings, Endpoint endpoint,
                                         const ClientListener& beside) {
  const bool secure = beside.security.admin_uses_tls();
  const std::string scheme = secure ? "https://" : "http://";
  // The certificate has the advertised name, which on loopback is often "localhost".
  if (is_wildcard_host(endpoint.host) || (secure && endpoint.host == beside.listener.host)) {
    endpoint.host = beside.advertised.host;
  }
  if (const std::string key = "regent.admin.url"; settings.has(key)) {
    const std::string text = settings.text(key);
    const std::optional<HttpUrl> given = parse_http_url(text);
    if (!given || given->endpoint.host.empty() || is_wildcard_host(given->endpoint.host) ||
        (text.find("://") != std::string::npos && given->secure != secure)) {
      return settings.blame(key, fmt::format("must be {}host:port, not '{}'", scheme, text));
    }
    endpoint = given->endpoint;
  }
  return scheme + to_string(endpoint);
}

Status load_admin_listener(const FileSettings& settings, const std::vector<ClientListener>& all,
                           BrokerConfig& config) {
  REGENT_ASSIGN(chosen, listener_for_api(settings, all));
  if (chosen > 0) config.api_listener = chosen - 1;
  REGENT_ASSIGN(admin, admin_endpoint(settings, all[chosen]));
  for (const ClientListener& each : all) {
    if (each.listener.port != admin.port) continue;
    if (each.listener.host != admin.host && !is_wildcard_host(each.listener.host)) continue;
    if (const std::string key = "regent.admin.listener"; settings.has(key)) {
      return settings.blame(key, "must differ from the Kafka listener");
    }
    return settings.blame("listeners", fmt::format("has the admin port, {}; set "
                                                   "regent.admin.listener=127.0.0.1:PORT",
                                                   admin.port));
  }
  config.admin_listener = admin;
  REGENT_ASSIGN(admin_url, advertised_admin_url(settings, admin, all[chosen]));
  config.admin_url = admin_url;
  return {};
}

}  // namespace

std::optional<Endpoint> parse_listen_address(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  std::string_view host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  const std::string_view punctuation = bracketed ? "-._:%" : "-._";
  const bool plausible = std::ranges::all_of(host, [&](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           punctuation.find(letter) != std::string_view::npos;
  });
  const std::optional<std::int64_t> port = parse_integer(text.substr(colon + 1));
  if (!plausible || !port || *port < 1 || *port > highest_port) return std::nullopt;
  return Endpoint{std::string(host), static_cast<std::uint16_t>(*port)};
}

std::optional<HttpUrl> parse_http_url(std::string_view text) {
  text = trim(text);
  const bool secure = lower_case(text).starts_with("https://");
  if (secure || lower_case(text).starts_with("http://")) text.remove_prefix(text.find('/') + 2);
  if (text.ends_with('/')) text.remove_suffix(1);
  const std::optional<Endpoint> endpoint = parse_listen_address(text);
  return endpoint ? std::optional(HttpUrl{*endpoint, secure}) : std::nullopt;
}

Status load_listeners(FileSettings& settings, LoadedConfig& loaded) {
  BrokerConfig& config = loaded.config;
  REGENT_ASSIGN(named, served_listeners(settings));
  std::vector<ClientListener> all;
  for (const NamedListener& each : named) {
    REGENT_ASSIGN(advertised, advertised_endpoint(settings, each));
    const ListenerUse use = all.empty() ? ListenerUse::brokers_too : ListenerUse::clients_only;
    REGENT_ASSIGN(security, load_broker_security(settings, each.name, each.protocol, use));
    all.push_back({lower_case(each.name), each.endpoint, advertised, std::move(security)});
    if (is_loopback_host(each.endpoint.host) && !is_loopback_host(advertised.host)) {
      loaded.warnings.push_back(fmt::format(
          "The broker advertises {} but listens on loopback only; to accept connections from other "
          "machines, set listeners={}://0.0.0.0:{}",
          to_string(advertised), each.name, each.endpoint.port));
    }
  }
  REGENT_TRY(load_admin_listener(settings, all, config));
  config.listener_name = all.front().name;
  config.listener = all.front().listener;
  config.advertised = all.front().advertised;
  config.security = all.front().security;
  config.client_listeners.assign(all.begin() + 1, all.end());
  REGENT_TRY(share_roles(settings, config));
  for (std::string& name : settings.security().unused()) settings.note_no_effect(std::move(name));
  return check_exposure(settings, loaded);
}

}  // namespace regent
