#include "admin/snapshot_json/document_parser.h"

#include "cluster/base/json.h"

namespace regent {
namespace {

/// Beyond the depth that parse_json() refuses, so that it can be left to say so.
constexpr std::size_t deepest_document = 65;
/// Room for the usual entry from the start: when an ordered object grows, it copies all it holds.
constexpr std::size_t usual_key_count = 16;
/// Most arrays are of a partition's replicas, and would otherwise be allocated three times.
constexpr std::size_t usual_element_count = 4;

class DocumentBuilder final : public nlohmann::json_sax<Json> {
 public:
  DocumentBuilder(Json& root, std::vector<PartitionEntry>& entries)
      : root_(root), entries_(entries) {}

  /// Why a partition stopped the parse, if one did.
  const Status& status() const { return status_; }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(std::int64_t value) override { return add(value); }
  bool number_unsigned(std::uint64_t value) override { return add(value); }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool string(std::string& value) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return false; }

  bool key(std::string& name) override {
    if (open_.size() == 1) in_partitions_ = name == "partitions";
    keyed_ = &open_.back()->get_ref<Json::object_t&>()[name];
    return true;
  }

  bool start_object(std::size_t /*size*/) override {
    open_.push_back(&place(Json::value_t::object));
    open_.back()->get_ref<Json::object_t&>().reserve(usual_key_count);
    return open_.size() <= deepest_document;
  }

  bool end_object() override {
    open_.pop_back();
    if (!in_partitions_ || open_.size() != 2 || !open_.back()->is_array()) return true;
    auto& partitions = open_.back()->get_ref<Json::array_t&>();
    Result<PartitionEntry> entry = read_partition_entry(partitions.back());
    partitions.pop_back();
    if (entry) {
      entries_.push_back(*std::move(entry));
    } else {
      status_ = json_detail::inside(fmt::format("partitions[{}]", entries_.size()), entry.error());
    }
    return status_.ok();
  }

  bool start_array(std::size_t /*size*/) override {
    open_.push_back(&place(Json::value_t::array));
    return open_.size() <= deepest_document;
  }

  bool end_array() override {
    open_.pop_back();
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return false;
  }

 private:
  Json& place(Json value) {
    if (open_.empty()) return root_ = std::move(value);
    if (open_.back()->is_object()) return *keyed_ = std::move(value);
    auto& elements = open_.back()->get_ref<Json::array_t&>();
    elements.reserve(usual_element_count);
    return elements.emplace_back(std::move(value));
  }

  bool add(Json value) {
    place(std::move(value));
    return true;
  }

  Json& root_;
  std::vector<PartitionEntry>& entries_;
  std::vector<Json*> open_;  ///< The containers not yet closed, outermost first.
  Json* keyed_ = nullptr;    ///< Where the value of the latest key goes.
  bool in_partitions_ = false;
  Status status_;
};

}  // namespace

Result<Json> parse_document(std::string_view text, std::vector<PartitionEntry>& entries) {
  Json document;
  DocumentBuilder builder(document, entries);
  if (Json::sax_parse(text, &builder)) return document;
  REGENT_TRY(builder.status());
  return parse_json(text).error();
}

}  // namespace regent
