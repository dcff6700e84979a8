#pragma once

#include "oclrt/launch/RegionCall.h"

/// The arrays in which Clang's host code describes a construct's data.
namespace aclang::oclrt::openmp {

enum MapFlag : uint64_t {
  To = 0x1,
  From = 0x2,
  Always = 0x4,
  Delete = 0x8,
  PointerAndObject = 0x10,
  KernelArgument = 0x20,
  ReturnAddress = 0x40,
  Private = 0x80,
  Literal = 0x100,
  Implicit = 0x200,
  Close = 0x400,
  Present = 0x1000,
  Hold = 0x2000,
  Attach = 0x4000,
  NonContiguous = 0x100000000000,
};

struct MapEntry {
  void *base = nullptr;
  void *begin = nullptr;
  int64_t size = 0;
  uint64_t flags = 0;
  const char *name = nullptr;
};

using Mapper = void (*)(void *handle, void *base, void *begin, int64_t size, int64_t flags,
                        const char *name);

struct MapArrays {
  void **bases;
  void **begins;
  const int64_t *sizes;
  const uint64_t *flags;
  const char *const *names;
  const Mapper *mappers;

  MapEntry operator[](size_t i) const {
    return {bases[i], begins[i], sizes[i], flags[i], names != nullptr ? names[i] : nullptr};
  }
};

/// Field `number` of Clang's ";file;function;line;column;;" or ";name;file;line;column;;".
std::string_view fieldOf(const char *text, size_t number);

/// A construct's data, translated, with user-defined mappers expanded.
struct MapList {
  /// `isEnd` says that `use_device_ptr` may have overwritten bases.
  MapList(const MapArrays &arrays, size_t count, bool isEnd = false);

  std::vector<DataItem> items;
  std::vector<Attachment> attachments;
  /// The pointers and references that lambdas have captured.
  std::vector<Capture> captures;
  /// For each of Clang's entries, the item that gives its device address, if any does.
  std::vector<std::optional<size_t>> itemOfEntry;

private:
  void add(const MapEntry &entry);
  void addThrough(Mapper mapper, const MapEntry &entry);
  void addPieces(Mapper mapper, const MapEntry &entry);
};

} // namespace aclang::oclrt::openmp
