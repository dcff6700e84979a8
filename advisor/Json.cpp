#include "advisor/Report.h"
#include "advisor/prediction/Predict.h"
#include "advisor/rewriting/Directives.h"
#include "advisor/rewriting/Rewrite.h"

#include <llvm/ADT/STLExtras.h>
#include <nlohmann/json.hpp>

namespace aclang::advisor {
namespace {

using Json = nlohmann::ordered_json;

Json featuresOf(const Advice &advice, const Loop &loop, const Variant *variant,
                const Options &options) {
  Json list = Json::array();
  for (const SizeList &sizes : options.featureSizes) {
    costmodel::Features features =
        costmodel::featuresOf(workloadOf(advice, loop, variant, {sizes, options.sizes.fallback}),
                              variant != nullptr ? costmodel::Side::Device : costmodel::Side::Host);
    list.push_back({{"terms", features.terms}, {"inputs", features.inputs}});
  }
  return list;
}

Json variantOf(const Advice &advice, size_t number, size_t index, const Options &options) {
  const Loop &loop = advice.loops[number];
  const Variant &variant = loop.variants[index];
  Json json = {{"description", describe(loop, variant)},
               {"directives", directivesOf(advice, loop, variant)},
               {"predicted_seconds", variant.time.predicted.seconds},
               {"analytical_seconds", variant.time.predicted.analyticalSeconds},
               {"outside_trained_range", variant.time.predicted.outliers},
               {"chosen", loop.chosen == index}};
  if (std::optional<double> measured = variant.time.measured(); options.measures) {
    json["measured_seconds"] = measured ? Json(*measured) : Json();
    json["measured_runs"] = variant.time.runs;
  }
  if (!variant.fault.empty())
    json["fault"] = variant.fault;
  if (!options.featureSizes.empty()) {
    json["source"] = rewrite(advice, {{number, &variant}});
    json["features"] = featuresOf(advice, loop, &variant, options);
  }
  return json;
}

Json loopOf(const Advice &advice, size_t number, const Options &options) {
  const Loop &loop = advice.loops[number];
  Json json = {{"file", *loop.source.location.file}, {"line", loop.source.location.line}};
  if (!loop.obstacle.empty()) {
    json["reason"] = loop.obstacle;
    return json;
  }
  json["sizes"] = sizesOf(loop, options.sizes);
  json["host_seconds"] = loop.onHost.predicted.seconds;
  if (std::optional<double> measured = loop.onHost.measured())
    json["host_measured_seconds"] = *measured;
  if (!options.featureSizes.empty())
    json["host_features"] = featuresOf(advice, loop, nullptr, options);
  for (size_t index = 0; index < loop.variants.size(); ++index)
    json["variants"].push_back(variantOf(advice, number, index, options));
  json["rejected"] = Json::array();
  for (const Rejection &rejection : loop.rejections)
    json["rejected"].push_back({{"variant", rejection.variant}, {"reason", rejection.reason}});
  json["notes"] = loop.offload.notes;
  return json;
}

} // namespace

std::string jsonOf(const Advice &advice, const Circumstances &circumstances,
                   const Options &options) {
  Json json = {{"model_device", circumstances.modelDevice},
               {"device", circumstances.device},
               {"other_device", circumstances.isForOtherDevice()},
               {"default_size", options.sizes.fallback},
               {"notes", circumstances.notes},
               {"loops", Json::array()},
               {"left_alone", Json::array()}};
  for (auto [number, loop] : llvm::enumerate(advice.loops))
    json[loop.obstacle.empty() ? "loops" : "left_alone"].push_back(loopOf(advice, number, options));
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace aclang::advisor
