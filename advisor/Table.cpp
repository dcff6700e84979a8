#include "advisor/Report.h"
#include "advisor/prediction/Predict.h"
#include "advisor/rewriting/Directives.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <iomanip>

namespace aclang::advisor {
namespace {

constexpr int timeWidth = 12;

std::string duration(double seconds) {
  auto [scale, unit] = seconds < 1e-3 ? std::pair(1e6, " us") : std::pair(1e3, " ms");
  if (seconds >= 1)
    std::tie(scale, unit) = std::pair(1.0, " s ");
  return concat(std::setprecision(3), seconds * scale, unit);
}

void writeRow(std::ostream &out, bool isChosen, const std::string &rank, const Timing &time,
              const std::string &text, const Options &options) {
  out << (isChosen ? "  *" : "   ") << std::setw(5) << rank << std::setw(timeWidth)
      << duration(time.predicted.seconds) << (time.predicted.outliers.empty() ? " " : "?");
  if (std::optional<double> measured = time.measured(); options.measures)
    out << std::setw(timeWidth) << (measured ? duration(*measured) : "not run");
  out << "  " << text << "\n";
}

void writeLoop(std::ostream &out, const Loop &loop, const Options &options) {
  out << *loop.source.location.file << ":" << loop.source.location.line << ": ";
  if (!loop.obstacle.empty()) {
    out << "the loop is left alone: " << loop.obstacle << "\n\n";
    return;
  }
  out << "the loop over '" << loop.source.nest.front().counter << "'";
  const char *separator = ", with ";
  for (const auto &[name, value] : sizesOf(loop, options.sizes))
    out << std::exchange(separator, ", ") << name << " = " << value
        << (options.sizes.given.contains(name) || loop.source.code.values.contains(name)
                ? ""
                : " (the default of --size)");
  out << "\n    rank" << std::setw(timeWidth) << "predicted"
      << (options.measures ? "     measured" : " ") << "  variant\n";
  std::set<std::string> outliers(loop.onHost.predicted.outliers.begin(),
                                 loop.onHost.predicted.outliers.end());
  for (auto [number, variant] : llvm::enumerate(loop.variants)) {
    writeRow(out, loop.chosen == number, std::to_string(number + 1), variant.time,
             describe(loop, variant) + (variant.fault.empty() ? "" : "  FAILED: " + variant.fault),
             options);
    outliers.insert(variant.time.predicted.outliers.begin(), variant.time.predicted.outliers.end());
  }
  writeRow(out, !loop.chosen, "host", loop.onHost, "as it is", options);
  for (const Rejection &rejection : loop.rejections)
    out << "  no " << rejection.variant << ": " << rejection.reason << "\n";
  if (!outliers.empty())
    out << "  ? is outside the range that the model was trained on, in: "
        << llvm::join(outliers, ", ") << "\n";
  for (const std::string &note : loop.offload.notes)
    out << "  note: " << note << "\n";
  out << "\n";
}

} // namespace

std::string tableOf(const Advice &advice, const Circumstances &circumstances,
                    const Options &options) {
  if (advice.loops.empty())
    return concat(options.file, ": no OpenMP parallel loop was found\n");
  std::ostringstream out;
  for (const Loop &loop : advice.loops)
    writeLoop(out, loop, options);
  out << "Times are for one execution, with its transfers, on " << circumstances.modelDevice
      << ".\n";
  if (circumstances.isForOtherDevice())
    out << "That is another device than "
        << (circumstances.device.empty() ? "any on this machine" : circumstances.device)
        << "; scripts/train makes a model for yours.\n";
  for (const std::string &note : circumstances.notes)
    out << "note: " << note << "\n";
  return out.str();
}

} // namespace aclang::advisor
