#pragma once

// Kafka acknowledges a change before all brokers know of it. These functions wait until they do, so
// that the next command sees it on any broker. They give up after some seconds and skip brokers
// that do not answer: the change has been made either way.

#include <set>

#include "admin/backend/polling.h"
#include "admin/kafka/client.h"

namespace regent {

template <class Request>
void await_brokers(KafkaClient& client, std::map<BrokerId, Request> questions,
                   const std::function<bool(const typename Request::Response&)>& shows_change) {
  (void)poll_until(real_clock(), {.timeout = 10s, .interval = 500ms}, [&] {
    for (const auto& [id, answer] : client.ask_each(questions, {.wait = 2s})) {
      if (!answer || shows_change(*answer)) questions.erase(id);
    }
    return questions.empty();
  });
}

/// `shows_change` must hold for each of `topics`.
inline void await_topics(
    KafkaClient& client, const std::set<std::string>& topics,
    const std::function<bool(const wire::MetadataResponse::Topic&)>& shows_change) {
  wire::MetadataRequest request{.allow_auto_topic_creation = false};
  request.topics.emplace();
  for (const std::string& name : topics) request.topics->push_back({.name = name});
  std::map<BrokerId, wire::MetadataRequest> questions;
  for (const auto& entry : client.brokers()) questions[entry.first] = request;
  await_brokers(client, std::move(questions), [&](const wire::MetadataResponse& response) {
    return std::ranges::all_of(response.topics, shows_change);
  });
}

}  // namespace regent
