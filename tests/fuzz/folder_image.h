#pragma once

// A log directory as one string that is easy to mutate: for each file a marker, its name, a newline
// and its contents, without the padding of the identity and the notes.

#include "cluster/log/disk/files.h"
#include "cluster/records/record_batch.h"
#include "tests/fuzz/targets.h"
#include "tests/sim/world/sim_disk.h"

namespace regent::fuzz {

inline constexpr std::string_view image_directory = "/data";
inline constexpr std::string_view image_folder = "/data/orders-0";

/// Which checksums to make right, so that what they cover is believed.
struct ChecksumRepairs {
  bool batches = false;
  bool checkpoints = false;
};

Bytes image_of(const sim::SimDisk& disk);
/// Leaves out any file whose name no disk would take.
void unpack_image(ByteView image, ChecksumRepairs repairs, Disk& disk);

}  // namespace regent::fuzz
