#pragma once

#include "admin/diagnose/examination.h"
#include "admin/snapshot/activity.h"

namespace regent {

/// Reports a group without members whose offsets will soon be deleted.
void check_offset_expiry(Examination& exam, const GroupActivity& group, Duration retention);

}  // namespace regent
