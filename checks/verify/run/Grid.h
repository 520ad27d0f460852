// Runs a launch: its blocks one after another, and in each the threads in turn, from one meeting to the next.
#pragma once

#include "checks/verify/run/Machine.h"

namespace warplint::verify {

struct KernelCall {
  unsigned routine;
  Shape shape;
  Streams::Handle stream;
  /// A record is given by its address.
  std::vector<Value> arguments;
  PlaceId place;
};

void launch(Machine &machine, KernelCall call);

} // namespace warplint::verify
