#pragma once

#include "cluster/broker/kafka/exchange.h"

namespace regent {

/// The Kafka error for a controller's refusal.
wire::KafkaError admin_error(ErrorCode code);

/// Fills in the `error` and `error_message` of one item of a response.
void set_error(auto& answer, const Error& error) {
  constexpr std::size_t longest_message = 2000;
  answer.error = admin_error(error.code);
  answer.error_message = error.message.substr(0, longest_message);
}

/// Gives one error to many items. Only the first thousand carry its message.
class SharedError {
 public:
  explicit SharedError(Error error) : error_(std::move(error)) {}
  void give_to(auto& answer) {
    answer.error = admin_error(error_.code);
    if (messages_left_-- > 0) set_error(answer, error_);
  }

 private:
  Error error_;
  std::int64_t messages_left_ = 1000;
};

/// Whether one request may ask the controller for this much. `partitions` is what its topics would
/// have afterwards.
Status check_admin_size(std::size_t items, std::int64_t partitions = 0);

/// A Kafka admin request on its way through the controller, as the same admin requests that the
/// HTTP API sends. Add every item to `response` first: callbacks may then point into it.
template <class Response>
class Forwarding : public PendingRequest {
 public:
  /// Creates a Forwarding that the exchange owns.
  static Forwarding& begin(KafkaServices& services, Exchange& exchange) {
    auto forwarding = std::make_unique<Forwarding>(services, exchange);
    Forwarding& begun = *forwarding;
    exchange.pending = std::move(forwarding);
    return begun;
  }
  Forwarding(KafkaServices& services, Exchange& exchange)
      : services_(services), exchange_(exchange) {}

  template <class Request>
  void ask(Request request, Callback<Result<typename Request::Reply>> on_reply) {
    ++open_;
    services_.link.submit(
        std::move(request), exchange_.principal,
        lifetime_.guard([this, on_reply = std::move(on_reply)](Result<AdminReply> reply) {
          if (reply) {
            on_reply(std::get<typename Request::Reply>(std::move(*reply)));
          } else {
            on_reply(reply.error());
          }
          respond_when_answered();
        }));
  }

  /// Like ask(), for a response item that reports only success or an error.
  template <class Request>
  void ask_for(auto& answer, Request request) {
    ask(std::move(request), [&answer](const Result<typename Request::Reply>& reply) {
      if (!reply) set_error(answer, reply.error());
    });
  }

  /// Call once, after the last ask.
  void respond_when_answered() {
    if (--open_ == 0) exchange_.respond(response);
  }

  Response response;

 private:
  KafkaServices& services_;
  Exchange& exchange_;
  std::size_t open_ = 1;
  Lifetime lifetime_;
};

/// Returns the last entry of `topics`, first appending one for `name` if the last is another's.
template <class Topic>
Topic& last_topic(std::vector<Topic>& topics, const std::string& name) {
  if (topics.empty() || topics.back().name != name) topics.push_back({name});
  return topics.back();
}

/// Lists the partitions without duplicates.
std::vector<TopicPartition> flatten(const wire::PartitionsByTopic& topics);

}  // namespace regent
