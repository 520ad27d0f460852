#include "checks/tensor/ConvolutionCalls.h"

namespace warplint {
using namespace clang;
namespace {

/// The first argument of a type such as `cudnnFilterDescriptor_t`. They stand in another place in each function.
const ValueDecl *descriptorOf(const CallExpr &call, StringRef structure) {
  for (const Expr *argument : call.arguments())
    if (const CXXRecordDecl *record = argument->getType()->getPointeeCXXRecordDecl();
        record && record->getName() == structure)
      return objectOf(*argument);
  return nullptr;
}

} // namespace

bool Convolution::isOnLanes(const Target &target) const {
  // Measured: the default allows TF32, but not the tensor cores for 16-bit data.
  return math == cudnn::FmaMath ||
         (math == cudnn::DefaultMath && (type.constant == cudnn::Half || !target.multiplies(kTf32)));
}

LibraryProduct Convolution::product() const {
  const std::map<std::string, int64_t> sizes = numbers();
  const auto at = [&](const char *name) { return static_cast<double>(sizes.at(name)); };
  const double pixels = at("n") * at("h") * at("w"), weights = at("c") * at("k") * at("r") * at("s");
  return {pixels * weights, (pixels * (at("c") + at("k")) + weights) * (isHalf() ? 2 : 4), isHalf() ? kHalf : kTf32};
}

std::map<std::string, int64_t> Convolution::numbers() const {
  const auto sizeOf = [](const HostNumber &size, int64_t typical) {
    return size.constant.value_or(typical + size.alignment % HostNumber::kBestAlignment);
  };
  const auto sideOf = [&](size_t index, int64_t typical) {
    return index < image.size() ? sizeOf(image[index], typical) : typical;
  };
  return {{"type", type.constant.value_or(cudnn::Half)},
          {"format", format.constant.value_or(cudnn::Nhwc)},
          {"math", math.value_or(cudnn::TensorOpMath)},
          {"n", sideOf(0, 64)},
          {"h", sideOf(2, 56)},
          {"w", sideOf(3, 56)},
          {"c", sizeOf(inputs, 256)},
          {"k", sizeOf(outputs, 256)},
          {"r", sizeOf(height, 3)},
          {"s", sizeOf(width, 3)},
          {"stride", 1}};
}

std::vector<Convolution> readConvolutions(const HostView &view) {
  std::vector<Convolution> convolutions;
  for (const CallSite &site : view.index.hostCalls()) {
    StringRef name = calleeName(*site.call);
    if (!name.consume_front("cudnnConvolution") ||
        !llvm::is_contained({"Forward", "BiasActivationForward", "BackwardData", "BackwardFilter"}, name))
      continue;
    const auto setOn = [&](StringRef structure, StringRef setter) {
      return commonArguments(view, settersOf(view, site, descriptorOf(*site.call, structure), setter));
    };
    // (descriptor, type, format, k, c, h, w), or with a count and an array in place of the sizes.
    Arguments filter = setOn("cudnnFilterStruct", "cudnnSetFilter4dDescriptor");
    if (const Arguments general = setOn("cudnnFilterStruct", "cudnnSetFilterNdDescriptor");
        filter.empty() && general.size() == 5) {
      filter = {general.begin(), general.begin() + 3};
      llvm::append_range(filter, general.back().pointee);
    }
    filter.resize(7);
    Convolution convolution{site.call, filter[1], filter[2], filter[3], filter[4], filter[5], filter[6]};
    if (const Arguments image = setOn("cudnnTensorStruct", "cudnnSetTensor4dDescriptor"); image.size() == 7)
      convolution.image = {image.begin() + 3, image.end()};
    convolution.mayBeSetElsewhere =
        !isPrivate(view, site, descriptorOf(*site.call, "cudnnConvolutionStruct"), "cudnnCreateConvolutionDescriptor");
    if (const Arguments math = setOn("cudnnConvolutionStruct", "cudnnSetConvolutionMathType"); math.size() == 2)
      convolution.math = math[1].constant;
    else if (llvm::none_of(
                 view.index.hostCalls(),
                 [](const CallSite &other) { return calleeName(*other.call) == "cudnnSetConvolutionMathType"; }) ||
             !convolution.mayBeSetElsewhere)
      convolution.math = cudnn::DefaultMath;
    convolutions.push_back(std::move(convolution));
  }
  return convolutions;
}

} // namespace warplint
