#pragma once

#include <functional>

#include "cluster/quorum/messages.h"

namespace regent::quorum {

struct Founding {
  BrokerId founder{};
  std::vector<Member> voters;
};

/// Who should found a quorum, or why nobody may. It takes every configured voter, each without a
/// log: a mere majority could be wiped voters of a quorum that lives on in the rest.
/// `presence_of` gives null for a voter that is silent.
Result<Founding> plan_founding(
    const std::vector<VoterAddress>& configured,
    const std::function<const Presence*(const VoterAddress&)>& presence_of);

}  // namespace regent::quorum
