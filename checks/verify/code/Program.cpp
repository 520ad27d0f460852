#include "checks/verify/code/Program.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::verify {
namespace {

bool isSameStep(Instruction a, Instruction b) {
  a.place = b.place;
  if (a.op == Op::Branch || a.op == Op::Probe)
    a.c = b.c;
  return a == b;
}

bool isSameRoutine(const Routine &a, const Routine &b) {
  return llvm::equal(a.code, b.code, isSameStep) &&
         llvm::equal(a.locals, b.locals, [](const Local &x, const Local &y) { return x.bytes == y.bytes; }) &&
         std::tie(a.registers, a.lists, a.parameters, a.mostThreads, a.cluster) ==
             std::tie(b.registers, b.lists, b.parameters, b.mostThreads, b.cluster);
}

/// `assumed` ends the walk through a type that points to itself.
bool areAlike(const Program &a, unsigned first, const Program &b, unsigned second,
              std::set<std::pair<unsigned, unsigned>> &assumed) {
  const Layout &one = a.layouts[first], &other = b.layouts[second];
  return !assumed.emplace(first, second).second ||
         (one.bytes == other.bytes &&
          llvm::equal(one.fields, other.fields, [&](const Layout::Field &x, const Layout::Field &y) {
            return x.offset == y.offset && x.type == y.type && x.path == y.path &&
                   x.pointee.has_value() == y.pointee.has_value() &&
                   (!x.pointee || areAlike(a, *x.pointee, b, *y.pointee, assumed));
          }));
}

} // namespace

bool areAlike(const Program &a, unsigned first, const Program &b, unsigned second) {
  std::set<std::pair<unsigned, unsigned>> assumed;
  return areAlike(a, first, b, second, assumed);
}

bool Program::isSameCodeAs(const Program &other) const {
  return isComplete && other.isComplete && takesSameAs(other) && globals == other.globals &&
         messages == other.messages && llvm::equal(routines, other.routines, isSameRoutine);
}

bool Program::takesSameAs(const Program &other) const {
  return isKernel == other.isKernel &&
         llvm::equal(parameters, other.parameters, [&](const Parameter &a, const Parameter &b) {
           return areAlike(*this, a.layout, other, b.layout);
         });
}

} // namespace warplint::verify
