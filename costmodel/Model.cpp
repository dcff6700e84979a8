#include "costmodel/Model.h"

#include "ShippedModel.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>
#include <sstream>

namespace aclang::costmodel {
namespace {

using Json = nlohmann::json;

void require(bool holds, const std::string &fault) {
  if (!holds)
    throw std::runtime_error(fault);
}

/// The networks also see the sum, and each term's share of it. Returns the sum.
double addSum(const std::map<std::string, double> &costs, Features &features) {
  double sum = 0;
  for (const auto &[name, cost] : costs)
    sum += cost * features.terms[name];
  for (const auto &[name, cost] : costs)
    features.inputs["sum_" + name] = cost * features.terms[name] / sum;
  features.inputs["sum"] = std::log(sum);
  return sum;
}

/// Of every kind of code, since each has terms of its own.
Features allFeatures(Side side) {
  Features all;
  for (Quantity kind :
       {Quantity::Iterations, Quantity::Lanes, Quantity::IsContraction, Quantity::Collapse}) {
    Workload work;
    work[kind] = work[Quantity::Depth] = 2;
    Features own = featuresOf(work, side);
    all.terms.merge(own.terms);
    all.inputs.merge(own.inputs);
  }
  return all;
}

std::vector<Model::Layer> readNetwork(const Json &json, size_t width) {
  std::vector<Model::Layer> layers;
  for (const Json &each : json.get_ref<const Json::array_t &>()) {
    Model::Layer &layer = layers.emplace_back();
    each.at("weights").get_to(layer.weights);
    each.at("biases").get_to(layer.biases);
    require(layer.weights.size() == layer.biases.size() &&
                std::ranges::all_of(layer.weights, [&](auto &row) { return row.size() == width; }),
            "it is damaged: its layers do not fit together");
    width = layer.biases.size();
  }
  require(!layers.empty() && width == 1, "it is damaged: a network does not end in one value");
  return layers;
}

Model::Predictor readPredictor(const Json &json, Side side) {
  Features known = allFeatures(side);
  auto unknown = [](const std::string &name) {
    return "it uses the feature '" + name + "', which this version of aclang does not have";
  };
  Model::Predictor predictor;
  json.at("costs").get_to(predictor.costs);
  for (const auto &[name, cost] : predictor.costs) {
    require(known.terms.contains(name), unknown(name));
    require(cost >= 0, "it is damaged: a cost is negative");
  }
  addSum(predictor.costs, known);
  for (const Json &each : json.at("inputs").get_ref<const Json::array_t &>()) {
    const Model::Input &input = predictor.inputs.emplace_back(Model::Input{
        each.at("name"), each.at("mean"), each.at("scale"), each.at("low"), each.at("high")});
    require(known.inputs.contains(input.name), unknown(input.name));
    require(input.scale > 0 && input.low <= input.high, "it is damaged: a range is empty");
  }
  for (const Json &network : json.at("networks").get_ref<const Json::array_t &>())
    predictor.networks.push_back(readNetwork(network, predictor.inputs.size()));
  require(!predictor.networks.empty() && predictor.costs["start"] > 0,
          "it is damaged: a part is empty");
  return predictor;
}

double run(const std::vector<Model::Layer> &network, std::vector<double> values) {
  for (const Model::Layer &layer : network) {
    std::vector<double> next = layer.biases;
    for (size_t i = 0; i < next.size(); ++i) {
      next[i] = std::inner_product(values.begin(), values.end(), layer.weights[i].begin(), next[i]);
      next[i] = &layer == &network.back() ? next[i] : std::max(next[i], 0.0);
    }
    values = std::move(next);
  }
  return values.front();
}

} // namespace

Model Model::parse(std::string_view text) {
  try {
    Json json = Json::parse(text);
    require(json.is_object() && json.value("format", "") == "aclang-cost-model",
            "it is not a cost model");
    require(json.at("version").is_number_unsigned(), "it is damaged: it has no version");
    auto found = json.at("version").get<uint64_t>();
    require(found <= version, "it has format " + std::to_string(found) +
                                  ", and this version of aclang reads up to format " +
                                  std::to_string(version));
    Model model;
    model.device = json.at("device");
    model.cores = json.at("cores");
    require(model.cores >= 1, "it is damaged: it has no cores");
    model.sides = {readPredictor(json.at("on_host"), Side::Host),
                   readPredictor(json.at("on_device"), Side::Device)};
    return model;
  } catch (const Json::exception &error) {
    throw std::runtime_error(std::string("it is damaged: ") + error.what());
  }
}

Model Model::open(std::string path) {
  if (const char *given = std::getenv("ACLANG_MODEL"); path.empty() && given != nullptr)
    path = given;
  if (path.empty())
    return parse(shippedModel);
  try {
    std::ifstream file(path);
    std::ostringstream text;
    require(file && text << file.rdbuf(), "it cannot be read, or is empty");
    return parse(text.str());
  } catch (const std::runtime_error &error) {
    throw std::runtime_error("the model '" + path + "' cannot be used: " + error.what());
  }
}

Prediction Model::predict(const Workload &work, Side side) const {
  const Predictor &predictor = sides.at(static_cast<size_t>(side));
  Features features = featuresOf(work, side);
  Prediction prediction;
  prediction.analyticalSeconds = addSum(predictor.costs, features);
  for (const auto &[name, cost] : predictor.costs)
    if (name == "start" || name == "kernels" || name == "mapped_arrays")
      prediction.fixedSeconds += cost * features.terms[name];
  // Beyond its range a network says nothing, so only the sum goes on growing.
  std::vector<double> values;
  for (const Input &input : predictor.inputs) {
    double given = features.inputs[input.name];
    double inside = std::clamp(given, input.low, input.high);
    if (std::abs(given - inside) > input.scale / 30 && !input.name.starts_with("sum"))
      prediction.outliers.push_back(input.name);
    values.push_back((inside - input.mean) / input.scale);
  }
  double correction = 0;
  for (const std::vector<Layer> &network : predictor.networks)
    correction += run(network, values) / static_cast<double>(predictor.networks.size());
  constexpr double largest = 10;
  double factor = std::exp(std::clamp(correction, -largest, largest));
  prediction.seconds = factor * prediction.analyticalSeconds;
  prediction.fixedSeconds *= factor;
  return prediction;
}

} // namespace aclang::costmodel
