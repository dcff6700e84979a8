// A libFuzzer target for each of our file formats. FUZZED_PARSER chooses one.

#include "costmodel/Model.h"
#include "image/Image.h"
#include "image/PrebuiltFile.h"
#include "image/TuningFile.h"
#include "image/Unit.h"
#include "ir/Text.h"

#include <cstdlib>
#include <iostream>
#include <optional>

using namespace aclang;

namespace {

template <class Refusal, class Parse> auto unlessRefused(Parse parse) {
  try {
    return std::optional(parse());
  } catch (const Refusal &) {
    return decltype(std::optional(parse()))();
  }
}

void require(bool holds) {
  if (!holds)
    std::abort();
}

void fuzzIr(std::string_view bytes) {
  if (auto module = unlessRefused<ir::UserError>([&] { return ir::parse(bytes); }))
    unlessRefused<ir::UserError>([&] { return ir::parse(ir::print(*module)); });
}

void fuzzImage(std::string_view bytes) {
  if (auto found = unlessRefused<std::runtime_error>([&] { return image::decode(bytes); })) {
    std::string written = image::encode(*found);
    require(image::encode(image::decode(written)) == written);
  }
  unlessRefused<std::runtime_error>([&] { return image::decodeUnits(bytes); });
  unlessRefused<std::runtime_error>([&] { return image::unwrapBinary(bytes); });
}

void fuzzTuning(std::string_view bytes) {
  using image::TuningFile;
  if (auto file = unlessRefused<std::runtime_error>([&] { return TuningFile::parse(bytes); }))
    require(TuningFile::parse(file->text()).text() == file->text());
}

void fuzzModel(std::string_view bytes) {
  using namespace costmodel;
  Workload work;
  work[Quantity::Iterations] = 1000;
  if (auto model = unlessRefused<std::runtime_error>([&] { return Model::parse(bytes); }))
    for (Side side : {Side::Host, Side::Device})
      model->predict(work, side);
}

using Target = void (*)(std::string_view);

Target chosenTarget() {
  const std::map<std::string, Target> targets = {
      {"ir", fuzzIr}, {"image", fuzzImage}, {"tuning", fuzzTuning}, {"model", fuzzModel}};
  const char *name = std::getenv("FUZZED_PARSER");
  if (name != nullptr && targets.contains(name))
    return targets.at(name);
  std::cerr << "set FUZZED_PARSER to ir, image, tuning or model\n";
  std::_Exit(2);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static const Target target = chosenTarget();
  target({reinterpret_cast<const char *>(bytes), size});
  return 0;
}
