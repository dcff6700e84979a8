#pragma once

#include <cstdint>

namespace aclang::oclrt {

/// memcpy on up to `cores` threads. One core cannot saturate the memory bus.
void copyInParallel(void *to, const void *from, uint64_t size, int64_t cores);

/// Asks for huge pages, which make fresh memory several times cheaper to touch.
void preferHugePages(void *memory, uint64_t size);

/// memcpy that returns false, rather than fault, if the source is not readable.
bool tryToRead(uintptr_t from, void *to, uint64_t size);

/// Whether the address is in the constant data of the program or of a library.
bool isConstantData(uintptr_t address);

} // namespace aclang::oclrt
