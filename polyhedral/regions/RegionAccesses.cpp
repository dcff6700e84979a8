#include "polyhedral/regions/RegionAccesses.h"

#include "ir/passes/SplitSerialCode.h"

namespace aclang::polyhedral {

Accesses modelRegion(ir::Region &region) {
  ir::passMappedByAddress(region);
  forwardAddresses(region.body);
  return modelAccesses({.body = region.body});
}

} // namespace aclang::polyhedral
