#pragma once

#include <memory>

#include "cluster/wire/fetch.h"

namespace regent {

struct KeptFetchResponse : wire::FetchResponse {
  std::shared_ptr<const Bytes> frame;
};

/// The versions of Fetch that name topics.
struct FetchByName : wire::FetchRequest {
  static constexpr wire::Api api{.key = wire::fetch_api.key,
                                 .name = wire::fetch_api.name,
                                 .min_version = wire::fetch_api.min_version,
                                 .max_version = wire::first_fetch_by_id - 1,
                                 .first_flexible = wire::fetch_api.first_flexible};
  using Response = KeptFetchResponse;
};

}  // namespace regent
