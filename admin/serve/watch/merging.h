#pragma once

// Readings of different ages, made into one snapshot and one diagnosis.

#include "admin/diagnose/diagnose.h"
#include "admin/serve/watch/offset_meter.h"

namespace regent {

/// Brings a full snapshot up to a later listing of brokers, leaders and ISRs. New topics and the
/// new replicas of a move wait for the next full one, since they would be misjudged without it.
void merge_listing(Snapshot& snapshot, const Snapshot& listing);

/// Adds offsets, rates and groups, for the partitions that the snapshot has.
void merge_offsets(Snapshot& snapshot, const OffsetReading& reading);

/// The codes whose checks need a snapshot that was measured at one go, as doctor's second stage is.
const std::set<FindingCode>& measured_codes();
/// Replaces all that `diagnosis` says of those codes with what `measured` says.
void merge_warnings(Diagnosis& diagnosis, const Diagnosis& measured);

}  // namespace regent
