#include "tests/sim/world/sim_file_tree.h"

#include <algorithm>

namespace regent::sim {
namespace {

void visit_nodes(const std::string& path, SimNode& node,
                 const std::function<void(const std::string&, SimNode&)>& visit) {
  visit(path, node);
  for (const auto& [name, child] : node.entries) visit_nodes(path + "/" + name, *child, visit);
}

}  // namespace

std::int64_t SimNode::used_bytes() const {
  std::int64_t used = std::max<std::int64_t>(reserved_bytes, std::ssize(data.bytes()));
  for (const auto& [name, child] : entries) used += child->used_bytes();
  return used;
}

SimFileTree::SimFileTree() : root_(std::make_shared<SimNode>()) { root_->is_directory = true; }

SimNodePtr SimFileTree::find(std::string_view path) const {
  const SimNodePtr* node = &root_;
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(name.size() + 1, path.size()));
    if (name.empty() || name == ".") continue;
    const auto found = (*node)->entries.find(name);
    if (found == (*node)->entries.end()) return nullptr;
    node = &found->second;
  }
  return *node;
}

SimFileTree::Place SimFileTree::place_of(std::string_view path) const {
  while (path.ends_with('/')) path.remove_suffix(1);
  const std::size_t name_start = path.rfind('/') + 1;
  const SimNodePtr parent = find(path.substr(0, name_start));
  if (!parent || !parent->is_directory) return {};
  return {parent, std::string(path.substr(name_start))};
}

void SimFileTree::move(const SimNodePtr& node, const Place& from, const Place& to) {
  unsynced_.push_back({node, from.directory, to});
  if (from.directory) from.directory->entries.erase(from.name);
  if (to.directory) to.directory->entries[to.name] = node;
}

void SimFileTree::make_durable(const Change& change) {
  SimNode& node = *change.node;
  if (const SimNodePtr parent = node.durable_parent.lock()) {
    const auto entry = parent->durable_entries.find(node.durable_name);
    if (entry != parent->durable_entries.end() && entry->second == change.node) {
      parent->durable_entries.erase(entry);
    }
  }
  node.durable_parent = change.to.directory;
  node.durable_name = change.to.name;
  if (change.to.directory) change.to.directory->durable_entries[change.to.name] = change.node;
}

void SimFileTree::sync(const SimNode& directory) {
  std::vector<Change> left;
  for (Change& change : unsynced_) {
    if (change.from_directory.get() != &directory && change.to.directory.get() != &directory) {
      left.push_back(std::move(change));
      continue;
    }
    make_durable(change);
    if (change.from_directory) {
      std::erase_if(left, [&](const Change& earlier) { return earlier.node == change.node; });
    }
  }
  unsynced_ = std::move(left);
}

void SimFileTree::lose_power(Random& random) {
  const int kept_percent = random.pick({0, 50, 90, 100});
  for (const Change& change : std::exchange(unsynced_, {})) {
    if (random.percent(kept_percent)) make_durable(change);
  }
  for_each([&](const std::string&, SimNode& node) {
    node.entries = node.durable_entries;
    node.data.lose_power(random);
  });
}

void SimFileTree::for_each(const std::function<void(const std::string&, SimNode&)>& visit) const {
  visit_nodes("", *root_, visit);
}

}  // namespace regent::sim
