#pragma once

#include <memory>

#include "cluster/log/disk/disk.h"

namespace regent {

std::unique_ptr<Disk> make_posix_disk();

}  // namespace regent
