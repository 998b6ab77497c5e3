#pragma once

#include "admin/kafka/client.h"
#include "admin/serve/record/recorder.h"

namespace regent {

/// Asks each leader for the high watermark and the start of its log. A partition is left out unless
/// its leader answers promptly, in the epoch that the question names.
std::vector<WatermarkReading> read_watermarks(KafkaClient& client,
                                              const std::vector<LeaderQuestion>& questions);

}  // namespace regent
