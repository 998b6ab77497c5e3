#pragma once

#include "cluster/config/files/file_settings.h"

namespace regent {

/// Reads how the served listener, called `listener`, is protected and who may do what.
Result<BrokerSecurity> load_broker_security(FileSettings& settings, std::string_view listener,
                                            SecurityProtocol protocol);

/// Refuses a port that anyone on another machine could use, unless the file allows that.
Status check_exposure(const FileSettings& settings, LoadedConfig& loaded);

}  // namespace regent
