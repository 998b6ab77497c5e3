#pragma once

#include "cluster/wire/api_versions.h"
#include "cluster/wire/codec.h"

namespace regent::wire {

/// The response to an ApiVersions request of any version. One that is too new is refused in the
/// layout of version 0, with the whole list, so that the client can ask again. `response` may bring
/// features.
Bytes answer_api_versions(const RequestHeader& request, const std::vector<Api>& served,
                          ApiVersionsResponse response = {});

}  // namespace regent::wire
