#pragma once

#include "cluster/config/files/file_settings.h"

namespace regent {

enum class ListenerUse { brokers_too, clients_only };

/// Reads how the listener called `listener` is protected, and who may do what.
Result<BrokerSecurity> load_broker_security(FileSettings& settings, std::string_view listener,
                                            SecurityProtocol protocol, ListenerUse use);

/// Gives a user the same role on every listener, and none for free where nobody logs in.
Status share_roles(FileSettings& settings, BrokerConfig& config);

/// Refuses a port that anyone on another machine could use, unless the file allows that.
Status check_exposure(const FileSettings& settings, LoadedConfig& loaded);

}  // namespace regent
