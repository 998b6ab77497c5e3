#include "admin/desired_files/documents.h"

#include <algorithm>

#include "cluster/base/text.h"

namespace regent {
namespace {

/// One folder often holds several clusters' files, which must not all go to one.
void note_cluster_name(const YamlField& field, DesiredFiles& files) {
  const std::optional<std::string> name = field.text();
  if (!name) return;
  const Declared<std::string>& first =
      files.cluster_names.try_emplace(field.key(), Declared<std::string>{*name, field.where()})
          .first->second;
  if (first.value == *name) return;
  field.refuse(fmt::format("is '{}', but {} has '{}'; give --file the files of one cluster only",
                           printable(*name), to_string(first.where), printable(first.value)));
}

void note_passed_over(const YamlField& document, const std::string& kind, DesiredFiles& files) {
  std::vector<std::string>& names = files.passed_over[kind];
  const std::string file = document.where().file;
  if (names.empty() || names.back() != file) names.push_back(file);
}

/// Anything else in a kustomization may change the files beside it, or bring in others.
void check_kustomization(const YamlField& document) {
  constexpr std::string_view harmless[] = {
      "apiVersion",       "kind",   "metadata",        "resources",
      "namespace",        "labels", "commonLabels",    "commonAnnotations",
      "generatorOptions", "images", "secretGenerator", "configMapGenerator"};
  const std::string fix = "cannot be honoured; pipe `kustomize build` to --file -";
  for (const YamlField& entry : document.entries()) {
    if (std::ranges::count(harmless, entry.key()) == 0) entry.refuse(fix);
  }
  for (const YamlField& resource : document["resources"].items()) {
    const std::string path = resource.peek();
    if (path.starts_with("..") || path.find("//") != std::string::npos) {
      resource.refuse("outside this folder " + fix);
    }
  }
}

void check_api_version(const YamlField& document, const YamlField::Words& versions) {
  document.required("apiVersion").choice(versions);
}

void read_topicctl_document(const YamlField& document, const YamlSource& expanding,
                            DesiredFiles& files) {
  const YamlField spec = document["spec"];
  if (spec["bootstrapAddrs"].is_present() || spec["zkAddrs"].is_present()) {
    return note_passed_over(document, "topicctl cluster", files);
  }
  ++files.documents;
  if (spec["acls"].is_present()) return read_topicctl_acls(document.with(expanding), files);
  read_topicctl_topic(document.with(expanding), files);
}

/// A document that may be a spoilt topic or user is a fault. Were it passed over, --prune could
/// remove what it describes.
void pass_over(const YamlField& document, DesiredFiles& files) {
  const YamlField kind = document["kind"];
  const std::string name = kind.peek();
  const YamlField::Words ours{"KafkaTopic", "KafkaUser", std::string(access_kind)};
  const auto meant = nearest(name, ours);
  const std::string version = document["apiVersion"].peek();
  const YamlField spec = document["spec"];
  const bool is_strimzis = version.starts_with("kafka.strimzi.io/");
  const bool may_be_ours = is_strimzis || version.empty() || version == access_api_version;
  if (!name.empty() && ((meant && may_be_ours) || (is_strimzis && !name.starts_with("Kafka")))) {
    return kind.refuse(fmt::format("cannot be '{}'; did you mean {}?", printable(name),
                                   meant.value_or("KafkaTopic or KafkaUser")));
  }
  if (name.empty() && (spec.is_present() || document["metadata"].is_present() ||
                       version.find("strimzi") != std::string::npos)) {
    return kind.refuse(spec["replicationFactor"].is_present()
                           ? "is missing, and so is the `meta` of a topicctl file; add one"
                           : "is missing; write KafkaTopic or KafkaUser");
  }
  const bool is_kustomization =
      name == "Kustomization" ? version.empty() || version.starts_with("kustomize.config.k8s.io/")
                              : document.where().file.find("kustomization.y") != std::string::npos;
  if (is_kustomization) check_kustomization(document);
  note_passed_over(document, name.empty() ? "unknown" : name, files);
}

void read_desired_document(const YamlField& document, const YamlSource& expanding,
                           DesiredFiles& files) {
  static const YamlField::Words strimzi_versions{"kafka.strimzi.io/v1", "kafka.strimzi.io/v1beta2",
                                                 "kafka.strimzi.io/v1beta1",
                                                 "kafka.strimzi.io/v1alpha1"};
  const std::string kind = document["kind"].peek();
  const bool is_list = kind == "List" || kind == "KafkaTopicList" || kind == "KafkaUserList";
  if (is_list || document.is_list()) {
    const std::vector<YamlField> items = (is_list ? document.required("items") : document).items();
    if (is_list && items.empty()) ++files.documents;
    for (const YamlField& item : items) read_desired_document(item, expanding, files);
  } else if (kind == "KafkaTopic" || kind == "KafkaUser") {
    ++files.documents;
    check_api_version(document, strimzi_versions);
    (kind == "KafkaTopic" ? read_kafka_topic : read_kafka_user)(document, files);
  } else if (kind == access_kind && !document["apiVersion"].peek().starts_with("access.strimzi")) {
    ++files.documents;
    check_api_version(document, {std::string(access_api_version)});
    read_kafka_access(document, files);
  } else if (kind.empty() && document["meta"].is_present()) {
    read_topicctl_document(document, expanding, files);
  } else {
    pass_over(document, files);
  }
}

}  // namespace

ObjectMeta read_object_meta(const YamlField& document, DesiredFiles& files) {
  document.allow_only({"apiVersion", "kind", "metadata", "spec", "status"});
  const YamlField metadata = document.required("metadata");
  metadata.allow_only({"name", "namespace", "labels", "annotations", "uid", "resourceVersion",
                       "generation", "creationTimestamp", "finalizers", "managedFields",
                       "ownerReferences", "selfLink"});
  // Any key is welcome in these two, but each must be a map.
  for (const char* key : {"labels", "annotations"}) metadata[key].entries();
  note_cluster_name(metadata["labels"][strimzi_cluster_label], files);
  const YamlField annotations = metadata["annotations"];
  const bool is_paused = annotations["strimzi.io/pause-reconciliation"].flag().value_or(false);
  const bool is_managed = annotations["strimzi.io/managed"].flag().value_or(true);
  return {metadata.required("name"), is_paused || !is_managed};
}

YamlField read_topicctl_meta(const YamlField& document, DesiredFiles& files) {
  document.allow_only({"meta", "spec"});
  const YamlField meta = document["meta"];
  meta.allow_only(
      {"name", "cluster", "region", "environment", "description", "labels", "consumers"});
  for (const char* key : {"cluster", "region", "environment"}) note_cluster_name(meta[key], files);
  return meta.required("name");
}

void read_desired_text(DesiredFiles& files, const std::string& name, const std::string& text,
                       const ConfigEnvironment& variables) {
  const YamlSource source{name, &files.faults};
  const YamlSource expanding{name, &files.faults, &variables};
  for (const YamlNode::Shared& root : parse_yaml(name, text, files.faults)) {
    const YamlField document(source, *root);
    if (root->kind == YamlNode::Kind::scalar) {
      document.refuse("is plain text; it must be lines of the form `key: value`");
    } else {
      read_desired_document(document, expanding, files);
    }
  }
}

}  // namespace regent
