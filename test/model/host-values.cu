// RUN: %lint --checks uncoalesced-access | FileCheck %s --implicit-check-not=finding
// Each kernel is wasteful only under the stride that the host's objects give it.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>
#include <torch/extension.h>
#include <tuple>

#define STRIDED(name) \
  __global__ void name(float *x, long stride) { x[(blockIdx.x * 256 + threadIdx.x) * stride] = 0; }
#define LAUNCH(name, stride) name<<<8192, 256>>>(x, stride)

// CHECK: finding [[@LINE+1]]: warning: {{.*}} 132 bytes apart
STRIDED(swapped)
// CHECK: finding [[@LINE+1]]: warning: {{.*}} 136 bytes apart
STRIDED(bound)
// CHECK: finding [[@LINE+1]]: warning: {{.*}} 140 bytes apart
STRIDED(got)
// CHECK: finding [[@LINE+1]]: warning: {{.*}} 144 bytes apart
STRIDED(paired)
STRIDED(overwritten)
STRIDED(eitherPair)
static std::tuple<char, long, int> steps() { return {1, 34, 35}; }
void withTuples(float *x, std::pair<int, int> other, bool own) {
  int along = 1, across = 33;
  std::swap(along, across);
  LAUNCH(swapped, along);
  const auto [first, second, third] = steps();
  LAUNCH(bound, second);
  auto all = steps();
  LAUNCH(got, std::get<2>(all));
  LAUNCH(paired, std::make_pair(1, 36).second);
  std::get<2>(all) = 1;
  LAUNCH(overwritten, std::get<2>(all));
  const auto chosen = own ? std::make_pair(1, 64) : other;
  LAUNCH(eitherPair, chosen.second);
}

// CHECK: finding [[@LINE+1]]: warning: {{.*}} 148 bytes apart
STRIDED(fallsBack)
STRIDED(mayBeGiven)
STRIDED(reassigned)
void withOptionals(float *x, std::optional<int> given) {
  std::optional<int> none, some = 64;
  LAUNCH(fallsBack, none.value_or(37));
  LAUNCH(mayBeGiven, given.value_or(64));
  *some = 1;
  LAUNCH(reassigned, some.value_or(64));
}

// CHECK: finding [[@LINE+1]]: warning: {{.*}} 152 bytes apart
STRIDED(inherited)
STRIDED(inheritedAndSet)
class Shape {
public:
  explicit Shape(int width) : width(width), height(width) {}
  Shape &setHeight(int rows) {
    height = rows;
    return *this;
  }
  int width, height;
};
struct Image : Shape {
  Image() : Shape(38) {}
  void clear(float *x) const { LAUNCH(inherited, width); }
  void fill(float *x) const { LAUNCH(inheritedAndSet, height); }
};

// CHECK: finding [[@LINE+1]]: warning: {{.*}} 156 bytes apart
STRIDED(chained)
void withSetters(float *x) {
  Shape shape(1);
  shape.setHeight(1).setHeight(39);
  LAUNCH(chained, shape.height);
}

// CHECK: finding [[@LINE+1]]: warning: {{.*}} 160 bytes apart
STRIDED(madeFirst)
struct Layout {
  int pitch;
};
static std::unique_ptr<Layout> layoutOf(int pitch) {
  auto layout = std::make_unique<Layout>();
  layout->pitch = pitch;
  return layout;
}
void withOwners(float *x) {
  const auto wide = layoutOf(40), narrow = layoutOf(1);
  LAUNCH(madeFirst, (*wide).pitch);
}

// CHECK: finding [[@LINE+1]]: warning: {{.*}} 164 bytes apart
STRIDED(transposed)
STRIDED(madeContiguous)
STRIDED(copied)
void withTensors(float *x) {
  const auto turned = torch::zeros({1 << 21, 41}).transpose(0, 1);
  LAUNCH(transposed, turned.stride(-1));
  LAUNCH(madeContiguous, turned.contiguous().stride(1));
  LAUNCH(copied, turned.clone(at::MemoryFormat::Contiguous).stride(1));
}

// CHECK: finding [[@LINE+1]]: warning:
STRIDED(checked)
STRIDED(checkedFromAbove)
// CHECK: finding [[@LINE+1]]: warning:
STRIDED(largeInEachRow)
STRIDED(smallInOneRow)
static const struct {
  int wide, mixed;
} kRows[] = {{64, 1}, {128, 128}};
void withBounds(float *x, int least, int most, int row) {
  if (least < 64 || most > 4096)
    return;
  LAUNCH(checked, least);
  LAUNCH(checkedFromAbove, most);
  LAUNCH(largeInEachRow, kRows[row].wide);
  LAUNCH(smallInOneRow, kRows[row].mixed);
}

// CHECK: finding [[@LINE+1]]: note:
STRIDED(switchedOff)
void withSwitch(float *x) {
  constexpr bool kIsOn = false;
  if (kIsOn)
    LAUNCH(switchedOff, 64);
}

// CHECK: finding [[@LINE+1]]: warning: {{.*}} 168 bytes apart
STRIDED(byDefault)
STRIDED(denseByDefault)
static int option(int argc, char **argv, const char *name, int usual) {
  for (int at = 1; at + 1 < argc; ++at)
    if (strcmp(argv[at], name) == 0)
      return atoi(argv[at + 1]);
  return usual;
}
void withOptions(float *x, int argc, char **argv) {
  LAUNCH(byDefault, option(argc, argv, "--pitch", 42));
  LAUNCH(denseByDefault, option(argc, argv, "--step", 1));
}

// CHECK: finding [[@LINE+1]]: note:
STRIDED(behindHelper)
static void launchReference(float *x, int stride) { LAUNCH(behindHelper, stride + 64); }
void withReference(float *x) {
  constexpr bool kIsOn = false;
  if (kIsOn)
    launchReference(x, 0);
}

// CHECK: finding [[@LINE+1]]: warning: {{.*}} 192 bytes apart
STRIDED(byCheckedShape)
STRIDED(byUncheckedLayout)
void withChecks(float *x, const torch::Tensor &rows, const torch::Tensor &view) {
  TORCH_CHECK(rows.is_contiguous() && rows.dim() == 2 && rows.size(1) == 48);
  TORCH_CHECK(view.dim() == 2 && view.size(1) == 48);
  LAUNCH(byCheckedShape, rows.stride(0));
  LAUNCH(byUncheckedLayout, view.stride(0));
}

struct Mesh {
  int pitch, varies;
};
__constant__ Mesh mesh;
// CHECK: finding [[@LINE+1]]: warning: {{.*}} 196 bytes apart
__global__ void byUpload(float *x) { x[(blockIdx.x * blockDim.x + threadIdx.x) * mesh.pitch] += 1; }
__global__ void byUploadsThatDiffer(float *x) { x[(blockIdx.x * blockDim.x + threadIdx.x) * mesh.varies] += 1; }
static void upload(int varies) {
  const Mesh own{49, varies};
  cudaMemcpyToSymbol(mesh, &own, sizeof own);
}
void setUp() {
  upload(50);
  upload(1);
}

int pitch, tile, fixed = 51, reread;
static void setSizes() {
  pitch = 50;
  reread = 64;
}
static void pickTile() {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  tile = device.warpSize + 20;
}
static void readOptions(const char *text) { reread = text[0] ? atoi(text) : 1; }
// CHECK: finding [[@LINE+1]]: warning: {{.*}} 200 bytes apart
STRIDED(bySetUp)
// CHECK: finding [[@LINE+1]]: warning: {{.*}} 204 bytes apart
STRIDED(byUnwrittenGlobal)
// CHECK: finding [[@LINE+1]]: warning: {{.*}} 208 bytes apart
STRIDED(byDeviceLimit)
STRIDED(byGlobalSetAgain)
static void step(float *x) {
  LAUNCH(bySetUp, pitch);
  LAUNCH(byUnwrittenGlobal, fixed);
  LAUNCH(byDeviceLimit, tile);
  LAUNCH(byGlobalSetAgain, reread);
}
void withGlobals(float *x, const char *options) {
  setSizes();
  pickTile();
  readOptions(options);
  step(x);
}

static void requireWidth(int width) {
  if (width != 53)
    abort();
}
// CHECK: finding [[@LINE+1]]: warning: {{.*}} 212 bytes apart
STRIDED(byHelpersCheck)
STRIDED(byCheckInOneArm)
void withHelpersCheck(float *x, int width, int other, bool isStrict) {
  requireWidth(width);
  LAUNCH(byHelpersCheck, width);
  isStrict ? requireWidth(other) : void();
  LAUNCH(byCheckInOneArm, other);
}
