#include "oclrt/Ranks.h"

#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <unistd.h>

namespace aclang::oclrt {
namespace {

std::optional<int> firstNumberIn(std::initializer_list<const char *> variables) {
  for (const char *variable : variables) {
    const char *value = std::getenv(variable);
    std::string_view text = value != nullptr ? value : "";
    if (int number = -1;
        std::from_chars(text.begin(), text.end(), number).ptr == text.end() && number >= 0)
      return number;
  }
  return std::nullopt;
}

bool replaceAll(std::string &text, std::string_view field, int number) {
  bool hasField = text.find(field) != std::string::npos;
  for (size_t at = text.find(field); at != std::string::npos; at = text.find(field))
    text.replace(at, field.size(), std::to_string(number));
  return hasField;
}

} // namespace

// Slurm's come last, because an mpirun inside one of its jobs inherits them.
std::optional<int> worldRank() {
  return firstNumberIn(
      {"OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMI_RANK", "PALS_RANKID", "SLURM_PROCID"});
}

std::optional<int> localRank() {
  return firstNumberIn({"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
                        "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "SLURM_LOCALID"});
}

std::string pathOfThisProcess(std::string path) {
  int rank = worldRank().value_or(0);
  bool isOwn = replaceAll(path, "%p", getpid());
  isOwn |= replaceAll(path, "%r", rank);
  if (isOwn || rank == 0 || path.starts_with("/dev/"))
    return path;
  std::filesystem::path file = path;
  return file.replace_extension(std::to_string(rank) + file.extension().string());
}

} // namespace aclang::oclrt
