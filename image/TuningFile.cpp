#include "image/TuningFile.h"

#include <nlohmann/json.hpp>

#include <stdexcept>

namespace aclang::image {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view formatName = "aclang-tuning";

std::string print(const Json &json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

int64_t readValue(const std::string &name, const Json &value) {
  if (!value.is_number_unsigned() || value < 1 || value > TuningFile::largestValue)
    throw std::runtime_error("'" + name + "' must be a whole number from 1 to " +
                             std::to_string(TuningFile::largestValue));
  return value.get<int64_t>();
}

uint64_t readCount(const Json &object, const std::string &key) {
  if (!object.at(key).is_number_unsigned())
    throw std::runtime_error("it is damaged: '" + key + "' is not a whole number");
  return object.at(key).get<uint64_t>();
}

TuningFile read(const Json &json) {
  if (!json.is_object() || json.value("format", "") != formatName)
    throw std::runtime_error("it is not a tuning file");
  if (auto found = readCount(json, "version"); found > TuningFile::version)
    throw std::runtime_error("it has format " + std::to_string(found) +
                             ", and this version of aclang reads up to format " +
                             std::to_string(TuningFile::version));
  TuningFile file{json.value("device", "")};
  for (const Json &region : json.at("regions").get_ref<const Json::array_t &>()) {
    TuningFile::Parameters &parameters =
        file.regions[{region.at("file").get<std::string>(), readCount(region, "line")}];
    for (const auto &[name, value] : region.at("parameters").get_ref<const Json::object_t &>())
      parameters[name] = readValue(name, value);
  }
  return file;
}

} // namespace

std::string TuningFile::text() const {
  Json list = Json::array();
  for (const auto &[place, parameters] : regions)
    if (!parameters.empty())
      list.push_back({{"file", place.first}, {"line", place.second}, {"parameters", parameters}});
  return print({{"format", formatName},
                {"version", version},
                {"device", device},
                {"regions", list}}) +
         "\n";
}

TuningFile TuningFile::parse(std::string_view text) {
  try {
    return read(Json::parse(text));
  } catch (const Json::exception &error) {
    throw std::runtime_error(std::string("it is damaged: ") + error.what());
  }
}

std::string TuningFile::nameOfFile(std::string_view path) {
  return Json::parse(print(path)).get<std::string>();
}

} // namespace aclang::image
