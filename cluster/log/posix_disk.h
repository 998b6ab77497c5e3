#pragma once

#include <memory>

#include "cluster/log/disk.h"

namespace regent {

std::unique_ptr<Disk> make_posix_disk();

}  // namespace regent
