#pragma once

// What the recorder makes of the requests that pass through serve.

#include "cluster/model/admin_requests.h"
#include "cluster/model/history.h"

namespace regent {

/// Says who asked for what. It names config keys but never their values, which may be secrets.
HistoryEvent request_event(const AdminRequest& request, const Principal& user);
/// Follows `asked` if the request failed. The error's message may quote a value, so it is left out.
HistoryEvent failure_event(HistoryEvent asked, const Error& error);

/// Names the user on the changes of leader and ISR that are the election which they asked for.
void attribute_election(const ElectLeaders& request, const Principal& user,
                        std::vector<HistoryEvent>& events);

/// Adds what each candidate of an unclean election loses.
void add_prices(Elections& elections, const std::map<TopicPartition, Watermark>& watermarks);

}  // namespace regent
