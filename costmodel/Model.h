#pragma once

#include "costmodel/Workload.h"

#include <string_view>
#include <vector>

namespace aclang::costmodel {

struct Prediction {
  double seconds = 0;
  /// The weighted sum alone.
  double analyticalSeconds = 0;
  /// The part of `seconds` that more cores would not shorten.
  double fixedSeconds = 0;
  /// The inputs that lie outside the range on which the model was trained.
  std::vector<std::string> outliers;
};

/// For each side, a weighted sum of terms, times the mean correction of a few small networks.
class Model {
public:
  static constexpr uint64_t version = 1;

  /// Throws std::runtime_error, whose text can follow the name of the file.
  static Model parse(std::string_view text);
  /// The one in this file; with no path, in the one that ACLANG_MODEL names, or else the one for
  /// PoCL. Throws std::runtime_error, which names the file.
  static Model open(std::string path);

  Prediction predict(const Workload &work, Side side) const;

  /// On which it was trained, as the profile names it.
  std::string device;
  /// That the host and that device had then.
  double cores = 1;

  struct Input {
    std::string name;
    double mean = 0, scale = 1, low = 0, high = 0;
  };
  struct Layer {
    /// By output.
    std::vector<std::vector<double>> weights;
    std::vector<double> biases;
  };
  struct Predictor {
    std::map<std::string, double> costs;
    std::vector<Input> inputs;
    std::vector<std::vector<Layer>> networks;
  };

private:
  std::array<Predictor, 2> sides;
};

} // namespace aclang::costmodel
