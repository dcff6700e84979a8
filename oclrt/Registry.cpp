#include "oclrt/Registry.h"

namespace aclang::oclrt {
namespace {

std::span<const image::GlobalEntry> globalsOf(const image::Registration &registration) {
  return {registration.globals, registration.globalCount};
}

} // namespace

void *Object::addressOf(const std::string &symbol) const {
  for (const image::GlobalEntry &global : globalsOf(*registration))
    if (global.symbol == symbol)
      return global.address;
  return nullptr;
}

std::shared_ptr<Object> Registry::add(const image::Registration &registration) {
  auto object = std::make_shared<Object>();
  object->registration = &registration;
  object->image = image::decode({registration.image, registration.imageSize});
  for (const image::GlobalEntry &global : globalsOf(registration)) {
    std::string_view bytes(static_cast<const char *>(global.address), global.residentBytes);
    bool isZero = bytes.find_first_not_of('\0') == std::string_view::npos;
    if (!bytes.empty())
      object->residents.push_back({&global, std::string(isZero ? "" : bytes)});
  }
  std::scoped_lock lock(mutex);
  for (size_t number = 0; number < object->image.regions.size(); ++number)
    regions[registration.regions[number].id] = {object, number};
  return objects[&registration] = object;
}

std::shared_ptr<Object> Registry::remove(const image::Registration &registration) {
  std::scoped_lock lock(mutex);
  auto node = objects.extract(&registration);
  if (!node)
    return nullptr;
  for (size_t number = 0; number < node.mapped()->image.regions.size(); ++number)
    regions.erase(registration.regions[number].id);
  return node.mapped();
}

std::vector<std::shared_ptr<Object>> Registry::all() const {
  std::scoped_lock lock(mutex);
  std::vector<std::shared_ptr<Object>> list;
  list.reserve(objects.size());
  for (const auto &[registration, object] : objects)
    list.push_back(object);
  return list;
}

RegionRef Registry::find(const void *id) const {
  std::scoped_lock lock(mutex);
  auto found = regions.find(id);
  return found == regions.end() ? RegionRef{} : found->second;
}

} // namespace aclang::oclrt
