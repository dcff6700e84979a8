#pragma once

#include "image/Image.h"
#include "image/Registration.h"
#include "oclrt/Backend.h"
#include "oclrt/Messages.h"

#include <map>
#include <mutex>

namespace aclang::oclrt {

/// One object file's device code.
struct Object {
  struct Resident {
    const image::GlobalEntry *entry;
    /// Its bytes before the program could change them; empty if they are all zero.
    std::string initialValue;
  };

  const image::Registration *registration = nullptr;
  image::Image image;
  std::vector<Resident> residents;

  std::mutex buildMutex;
  /// By device number and program number.
  std::map<std::pair<int, uint64_t>, std::unique_ptr<LoadedProgram>> programs;

  void *addressOf(const std::string &symbol) const;
};

struct RegionRef {
  std::shared_ptr<Object> object;
  size_t number = 0;

  const image::Region &region() const { return object->image.regions[number]; }
  Site site() const { return {region().file, region().line}; }
};

/// The objects that are loaded. Thread-safe.
class Registry {
public:
  std::shared_ptr<Object> add(const image::Registration &registration);
  std::shared_ptr<Object> remove(const image::Registration &registration);
  std::vector<std::shared_ptr<Object>> all() const;
  /// The result has no object if the id is unknown.
  RegionRef find(const void *id) const;

private:
  mutable std::mutex mutex;
  std::map<const image::Registration *, std::shared_ptr<Object>> objects;
  std::map<const void *, RegionRef> regions;
};

} // namespace aclang::oclrt
