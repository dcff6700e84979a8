#pragma once

#include "oclrt/Messages.h"

namespace aclang::oclrt::check {

/// Prints a mistake after which the program can go on, unless that line has had one about that
/// variable.
void report(const Site &site, std::string_view variable, const std::string &message);

/// Ends the process with status 1 if any has been reported.
void failIfAnyFound();

/// As in "element 7 of 'a'". Only the name if `elementBytes` is zero.
std::string describeElement(std::string_view name, int64_t offset, uint64_t elementBytes);

/// A map clause's `a[0:n]` without its last section.
std::string_view withoutSection(std::string_view name);

} // namespace aclang::oclrt::check
