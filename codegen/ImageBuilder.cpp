#include "codegen/ImageBuilder.h"

#include "codegen/Parameters.h"
#include "image/Digest.h"
#include "ir/Link.h"
#include "ir/Variants.h"
#include "ir/Walk.h"

#include <algorithm>

namespace aclang::codegen {
using namespace ir;

namespace {

/// Starting a program costs a driver as much as a few kernels.
constexpr size_t mostKernels = 64;

/// Marks the general kernels that run only if a guard fails.
Region withStandInsMarked(Region region) {
  walk(region.body, [](Stmt &stmt) {
    if (auto *guard = stmt.as<Guard>())
      walk(guard->general, [](Stmt &inner) {
        if (auto *launch = inner.as<Launch>(); launch != nullptr && launch->variant.empty())
          launch->variant = standInVariant;
      });
  });
  return region;
}

bool involvesDouble(const Type &type) {
  if (type.isRecord())
    return std::ranges::any_of(type.record().fields,
                               [](const Field &f) { return involvesDouble(f.type); });
  if (type.isPointer() || type.isArray() || type.isVector())
    return involvesDouble(type.element());
  return type == Type::floating(64);
}

image::Program featuresOf(const Region &region, const Functions &functions) {
  image::Program features;
  auto note = [&](const Type &type) {
    features.needsDouble = features.needsDouble || involvesDouble(type);
  };
  auto survey = [&](const Block &body) {
    walkExprs(body, [&](const Expr &expr) { note(expr->type); });
    walk(body, [&](const Stmt &stmt) {
      forEachDeclared(stmt, [&](const Var &variable) { note(variable->type); });
      if (const auto *atomic = stmt.as<Atomic>())
        features.needsWideAtomics |= atomic->old->type.bits() == 64;
      features.needsFences |= stmt.is<Fence, Critical>();
    });
  };
  survey(region.body);
  for (const auto &[name, function] : reachableFrom(calleesOf(region.body), functions)) {
    note(function.result);
    survey(function.body);
  }
  return features;
}

} // namespace

void ImageBuilder::addRegion(const Region &region, const std::vector<Extent> &extents,
                             std::string file) {
  image::Region &entry = image.regions.emplace_back();
  entry.file = std::move(file);
  entry.line = region.location.line;
  entry.parameters =
      describeParameters(region, functions, extents, region.isOpenACC || options.isNative);
  features = featuresOf(region, functions);
  entry.isScop = region.isScop;
  entry.isQuiet = !mayPrint(region.body, functions);
}

uint64_t ImageBuilder::programFor(const std::string &key, opencl::Dialect dialect) {
  auto [entry, isNew] = programNumbers.try_emplace(
      options.singleProgram ? "" : concat(key, features.needsDouble, features.needsWideAtomics),
      writers.size());
  auto kernels = [&](uint64_t program) -> size_t {
    return std::ranges::count(image.kernels, program, &image::Kernel::program);
  };
  if (isNew ||
      (!options.singleProgram && !options.isNative && kernels(entry->second) >= mostKernels)) {
    entry->second = writers.size();
    writers.push_back(std::make_unique<opencl::ProgramWriter>(functions, options.allowsContraction,
                                                              dialect, options.debugPath));
    image.programs.emplace_back();
  }
  image::Program &program = image.programs[entry->second];
  program.needsDouble |= features.needsDouble;
  program.needsWideAtomics |= features.needsWideAtomics;
  return entry->second;
}

void ImageBuilder::addPlan(const Region &lowered, std::string_view deviceClass) {
  image::Plan plan = writePlan(withStandInsMarked(lowered), [&](Kernel kernel) {
    uint64_t program = options.isNative ? programFor(concat(deviceClass, image.regions.size(), "/"),
                                                     deviceClass == "gpu" ? opencl::Dialect::Cuda
                                                                          : opencl::Dialect::Host)
                                        : programFor(concat(deviceClass, "/", kernel.variant, "/"));
    if (kernel.variant == standInVariant)
      kernel.variant.clear();
    else
      image.programs[program].family = concat(deviceClass, "/", kernel.variant);
    image.kernels.push_back(writers[program]->add(kernel));
    image.kernels.back().program = program;
    image.programs[program].needsFences |=
        features.needsFences || contains<Critical, Fence>(kernel.function.body);
    return image.kernels.size() - 1;
  });
  plan.deviceClass = deviceClass;
  image.regions.back().plans.push_back(std::move(plan));
}

image::Image ImageBuilder::finish() {
  if (options.singleProgram)
    programFor("");
  for (size_t i = 0; i < writers.size(); ++i) {
    image::Program &program = image.programs[i];
    program.code.resize(image::formatNames.size());
    program.code[static_cast<size_t>(image::Format::Source)] = writers[i]->text(program);
    program.id = image::digest(program.code[static_cast<size_t>(image::Format::Source)]);
  }
  return std::move(image);
}

} // namespace aclang::codegen
