#include "checks/verify/run/Matrices.h"

namespace warplint::verify {
namespace {

constexpr int64_t kProductSteps = 3;

Value elementAt(Value pointer, int64_t index, Scalar type) {
  return {pointer.bits + static_cast<uint64_t>(index) * bytesOf(type), pointer.tag};
}

Value multiplyAdd(Value sum, Value a, Value b, Scalar type) {
  if (isReal(type))
    return add(sum, multiply(a, b, Scalar::Double), type);
  return updated(Update::Add, type, sum, eitherIsPoison(a, b) ? poisonOf(a, b) : Value{a.bits * b.bits, flagsOf(a, b)});
}

struct Matrix {
  Value at(int64_t batch, int64_t row, int64_t column) const {
    return elementAt(pointer, batch * batchStep + row * rowStep + column * columnStep, type);
  }

  Value pointer;
  Scalar type;
  int64_t rowStep = 1, columnStep = 1, batchStep = 0;
};

/// C = alpha * A * B + beta * C.
struct Product {
  ProductRecord size;
  Matrix a, b, c;
  Value alpha, beta;
  /// Of `alpha`, `beta` and the sums.
  Scalar sum;
};

/// From a cudaDataType or a cublasComputeType_t.
Scalar typeNumbered(const LibraryCall &call, unsigned position) {
  switch (call.number(position)) {
  case 0:
  case 68:
  case 69:
  case 74:
  case 75:
  case 77: return Scalar::Float;
  case 1:
  case 70:
  case 71: return Scalar::Double;
  case 2:
  case 64:
  case 65: return Scalar::Half;
  case 3: return Scalar::Int8;
  case 10:
  case 72:
  case 73: return Scalar::Int32;
  case 14: return Scalar::BFloat;
  default: throw Halt{Halt::Kind::Unmodelled, "gives cuBLAS a type that is not modelled", call.step.place};
  }
}

std::vector<Value> readMatrix(const LibraryCall &call, const Matrix &matrix, int64_t batch, int64_t rows,
                              int64_t columns, Scalar as) {
  std::vector<Value> values;
  values.reserve(rows * columns);
  for (int64_t row = 0; row < rows; ++row)
    for (int64_t column = 0; column < columns; ++column)
      values.push_back(convert(call.load(matrix.at(batch, row, column), matrix.type), matrix.type, as));
  return values;
}

void multiplyBatch(const LibraryCall &call, const Product &product, int64_t batch, Value alpha, Value beta) {
  const auto [rows, columns, depth, batches, type] = product.size;
  const Scalar sum = product.sum;
  const std::vector<Value> a = readMatrix(call, product.a, batch, rows, depth, sum),
                           b = readMatrix(call, product.b, batch, depth, columns, sum);
  for (int64_t row = 0; row < rows; ++row)
    for (int64_t column = 0; column < columns; ++column) {
      Value total;
      for (int64_t k = 0; k < depth; ++k)
        total = multiplyAdd(total, a[row * depth + k], b[k * columns + column], sum);
      total = multiplyAdd({}, total, alpha, sum);
      const Value place = product.c.at(batch, row, column);
      // With a beta of 0, C need not be set.
      if (numberOf(beta, sum) != 0)
        total = multiplyAdd(total, convert(call.load(place, product.c.type), product.c.type, sum), beta, sum);
      call.store(place, product.c.type, convert(total, sum, product.c.type));
    }
}

Value run(const LibraryCall &call, const Product &product) {
  Machine &machine = call.machine;
  const auto [rows, columns, depth, batches, type] = product.size;
  if (std::min({rows, columns, depth, batches}) < 0)
    throw Halt{Halt::Kind::Fault, "gives cuBLAS a negative size", call.step.place};
  const Value alpha = call.load(product.alpha, product.sum), beta = call.load(product.beta, product.sum);
  machine.record.products.push_back(product.size);
  // The library chooses the order of its sums.
  machine.record.usedRealAtomics = true;
  machine.record.usedShortReals |= bytesOf(type) == 2;
  if (machine.input.extent != Input::Extent::Whole) {
    if (!std::exchange(machine.record.isCutShort, true))
      machine.memory.leaveUndecided(std::nullopt);
    return {};
  }
  const double steps = static_cast<double>(rows) * static_cast<double>(columns) * static_cast<double>(depth + 1) *
                       static_cast<double>(batches) * kProductSteps;
  if (steps > static_cast<double>(machine.budget.left))
    Budget::runOut();
  machine.budget.spend(static_cast<int64_t>(steps));
  machine.order.beginOperation(machine.streamsOfHandles[call.number(0)]);
  machine.memory.isTransfer = true;
  for (int64_t batch = 0; batch < batches && steps > 0; ++batch)
    multiplyBatch(call, product, batch, alpha, beta);
  machine.memory.isTransfer = false;
  machine.order.beginOperation(std::nullopt);
  return {};
}

void setStride(const LibraryCall &call, Matrix &matrix, int64_t stride, bool isTransposed, int64_t rows,
               int64_t columns) {
  if (stride < std::max<int64_t>(isTransposed ? columns : rows, 1))
    throw Halt{Halt::Kind::Fault, "gives cuBLAS a leading dimension that is too small", call.step.place};
  (isTransposed ? matrix.rowStep : matrix.columnStep) = stride;
}

} // namespace

Value moveFragment(const LibraryCall &call, bool stores) {
  const auto type = static_cast<Scalar>(call.number(7));
  const int64_t stride = call.number(2), rows = call.number(4), columns = call.number(5);
  if (call.number(1) % 16 != 0 || stride * bytesOf(type) % 16 != 0)
    throw Halt{Halt::Kind::Fault, "moves a fragment with a pointer or a stride that is not aligned", call.step.place};
  const Matrix matrix{call[1], type, call.number(3) ? 1 : stride, call.number(3) ? stride : 1};
  for (int64_t slot = 0; slot < call.number(6); ++slot) {
    const int64_t element = (slot * kLanes + call.thread.registers[kLane].integer()) % (rows * columns);
    const Value own = elementAt(call[0], slot, type), far = matrix.at(0, element / columns, element % columns);
    call.store(stores ? far : own, type, call.load(stores ? own : far, type));
  }
  return {};
}

void multiplyFragments(Machine &machine, llvm::MutableArrayRef<Thread> lanes) {
  const LibraryCall first{machine, lanes.front(), *lanes.front().waitsAt};
  const int64_t rows = first.number(5), columns = first.number(6), depth = first.number(7);
  const auto typeOf = [&](unsigned fragment) { return static_cast<Scalar>(first.number(7 + fragment)); };
  // Makes the lane that holds an element the one that runs.
  const auto placeOf = [&](unsigned fragment, int64_t element) {
    Thread &lane = lanes[element % kLanes];
    machine.memory.frame = &lane.frame;
    return elementAt(lane.operand(*lane.waitsAt, fragment), element / kLanes, typeOf(fragment));
  };
  const Scalar sum = typeOf(1) == Scalar::Half ? Scalar::Float : typeOf(1);
  const auto gather = [&](unsigned fragment, int64_t count) {
    std::vector<Value> values(count);
    for (int64_t element = 0; element < count; ++element)
      values[element] = convert(first.load(placeOf(fragment, element), typeOf(fragment)), typeOf(fragment), sum);
    return values;
  };
  const std::vector<Value> a = gather(2, rows * depth), b = gather(3, depth * columns), c = gather(4, rows * columns);
  machine.budget.spend(rows * columns * depth * kProductSteps);
  machine.record.usedShortReals = machine.record.usedRealAtomics = true;
  for (int64_t element = 0; element < rows * columns; ++element) {
    Value total = c[element];
    for (int64_t k = 0; k < depth; ++k)
      total = multiplyAdd(total, a[element / columns * depth + k], b[k * columns + element % columns], sum);
    first.store(placeOf(1, element), typeOf(1), convert(total, sum, typeOf(1)));
  }
}

Value gemm(const LibraryCall &call, std::optional<Scalar> type) {
  // The forms differ in what follows each matrix: its type, its leading dimension, and its stride in a batch.
  const bool isBatched = call.step.b == (type ? 18U : 23U);
  Product product{.size = {call.number(3), call.number(4), call.number(5), 1}, .alpha = call[6]};
  unsigned next = 7;
  const auto take = [&](bool isTransposed, int64_t rows, int64_t columns) {
    Matrix matrix{call[next++]};
    matrix.type = type ? *type : typeNumbered(call, next++);
    setStride(call, matrix, call.number(next++), isTransposed, rows, columns);
    matrix.batchStep = isBatched ? call.number(next++) : 0;
    return matrix;
  };
  ProductRecord &size = product.size;
  product.a = take(call.number(1) != 0, size.rows, size.depth);
  product.b = take(call.number(2) != 0, size.depth, size.columns);
  product.beta = call[next++];
  product.c = take(false, size.rows, size.columns);
  size.batches = isBatched ? call.number(next++) : 1;
  size.type = product.a.type;
  product.sum = type ? *type : next < call.step.b ? typeNumbered(call, next) : Scalar::Float;
  return run(call, product);
}

Value gemv(const LibraryCall &call, Scalar type) {
  const bool isTransposed = call.number(1) != 0;
  Product product{.size = {call.number(isTransposed ? 3 : 2), 1, call.number(isTransposed ? 2 : 3), 1, type},
                  .a = {call[5], type},
                  .b = {call[7], type, call.number(8)},
                  .c = {call[10], type, call.number(11)},
                  .alpha = call[4],
                  .beta = call[9],
                  .sum = type};
  if (product.b.rowStep <= 0 || product.c.rowStep <= 0)
    throw Halt{Halt::Kind::Unmodelled, "gives cuBLAS a vector whose step is not positive", call.step.place};
  setStride(call, product.a, call.number(6), isTransposed, product.size.rows, product.size.depth);
  return run(call, product);
}

} // namespace warplint::verify
