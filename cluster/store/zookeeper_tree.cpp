#include "cluster/store/zookeeper_tree.h"

#include <deque>

#include "cluster/store/store_rules.h"

namespace regent {
namespace {

/// The server stops reading when 1,000 requests are outstanding, from all its clients together.
constexpr std::size_t reads_per_wave = 500;

std::string parent_key(std::string_view key) { return std::string(key.substr(0, key.rfind('/'))); }

/// The roots always exist, and hold the store's own nodes too.
bool is_key_root(std::string_view key) { return key.rfind('/') == 0; }

ZooKeyTree::Shape shape_of(const ZooNode& node) {
  return {node.exists, node.has_data, node.child_count};
}

/// Guesses which read a node needs. Either shows if the other is needed, so a hit saves a read.
ZooRead::Kind likely_read(std::string_view parent, std::string_view name) {
  const bool only_a_parent = name == "partitions" || parent.ends_with("/partitions");
  return only_a_parent ? ZooRead::Kind::children : ZooRead::Kind::data;
}

}  // namespace

Result<StoreContents> ZooKeyTree::load(const Task& progress, Duration timeout) {
  StoreContents contents;
  Shapes seen;
  std::deque<ZooRead> waiting;
  for (const std::string_view root : key_roots) {
    waiting.push_back({ZooRead::Kind::children, chroot_ + std::string(root)});
  }
  while (!waiting.empty()) {
    const auto wave_end = waiting.begin() + std::min(waiting.size(), reads_per_wave);
    const std::vector<ZooRead> wave(waiting.begin(), wave_end);
    waiting.erase(waiting.begin(), wave_end);
    REGENT_ASSIGN(nodes, client_.read(wave, std::chrono::steady_clock::now() + timeout));

    for (std::size_t index = 0; index < wave.size(); ++index) {
      const std::string& path = wave[index].path;
      const std::string key = path.substr(chroot_.size());
      ZooNode& node = nodes[index];
      if (!node.exists) continue;
      if (seen.emplace(key, shape_of(node)).second && !is_key_root(key)) {
        const bool has_read_data = wave[index].kind == ZooRead::Kind::data;
        if (has_read_data && node.child_count > 0)
          waiting.push_back({ZooRead::Kind::children, path});
        if (!has_read_data && node.has_data) waiting.push_back({ZooRead::Kind::data, path});
      }
      if (!node.data.empty()) contents.emplace(key, std::move(node.data));
      for (const std::string& name : node.children) {
        if (is_reserved_key(key + '/' + name)) continue;
        waiting.push_back({likely_read(key, name), path + '/' + name});
      }
    }
    progress();
  }
  known_ = std::move(seen);
  complete_ = true;
  return contents;
}

Result<ZooKeyTree::Plan> ZooKeyTree::plan(const std::vector<StoreWrite>& writes, Instant deadline) {
  REGENT_ASSIGN(shapes, shapes_around(writes, deadline));
  Plan plan{.touched = std::move(shapes)};
  for (const auto& [key, value] : writes) {
    if (value) {
      put(key, *value, plan);
    } else {
      erase(key, plan);
    }
  }
  return plan;
}

void ZooKeyTree::remember(const Plan& carried_out) {
  for (const auto& [key, shape] : carried_out.touched) {
    if (shape.exists) {
      known_[key] = shape;
    } else {
      known_.erase(key);
    }
  }
}

void ZooKeyTree::forget() {
  known_.clear();
  complete_ = false;
}

Result<ZooKeyTree::Shapes> ZooKeyTree::shapes_around(const std::vector<StoreWrite>& writes,
                                                     Instant deadline) {
  Shapes shapes;
  std::vector<ZooRead> unknown;
  for (const StoreWrite& write : writes) {
    for (std::string key = write.key; !key.empty() && !shapes.contains(key);
         key = parent_key(key)) {
      const auto known = known_.find(key);
      shapes[key] = known == known_.end() ? Shape() : known->second;
      if (known == known_.end() && !complete_) {
        unknown.push_back({ZooRead::Kind::stat, chroot_ + key});
      }
    }
  }
  if (unknown.empty()) return shapes;
  REGENT_ASSIGN(nodes, client_.read(unknown, deadline));
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    shapes[unknown[index].path.substr(chroot_.size())] = shape_of(nodes[index]);
  }
  return shapes;
}

void ZooKeyTree::put(const std::string& key, const std::string& value, Plan& plan) const {
  Shape& shape = plan.touched.at(key);
  if (!shape.exists && !is_key_root(key)) {
    const std::string parent = parent_key(key);
    if (!plan.touched.at(parent).exists) put(parent, "", plan);
    ++plan.touched.at(parent).children;
  }
  plan.writes.push_back(
      {shape.exists ? ZooWrite::Kind::set : ZooWrite::Kind::create, chroot_ + key, value});
  shape.exists = true;
  shape.has_value = !value.empty();
}

void ZooKeyTree::erase(const std::string& key, Plan& plan) const {
  Shape& shape = plan.touched.at(key);
  if (!shape.exists || is_key_root(key)) return;
  if (shape.children > 0) {
    if (shape.has_value) put(key, "", plan);
    return;
  }
  plan.writes.push_back({ZooWrite::Kind::erase, chroot_ + key});
  shape = {};
  const std::string parent = parent_key(key);
  Shape& above = plan.touched.at(parent);
  if (--above.children == 0 && !above.has_value) erase(parent, plan);
}

}  // namespace regent
