#include "checks/warp/explore/OwnData.h"

#include "checks/launch/RecordedEntry.h"
#include "checks/warp/explore/Explorer.h"
#include "test/unit/TestUnit.h"

#include <llvm/Support/FileUtilities.h>

namespace warplint {
namespace {

constexpr int64_t kStart = int64_t{0x7F} << 40;
constexpr int kTrips = 777;

/// Gives `use` the kernel `k`, and a launch of it from an entry of a launch file.
void withLaunch(llvm::StringRef code, const RecordedLaunch &recorded,
                llvm::function_ref<void(const KernelEntry &, Launch, const ParseErrors &)> use) {
  TestUnit::parse(code, [&](const TestUnit &test) {
    const KernelEntry entry = cudaLanguage().entryOf(test.function("k"));
    Launch launch = reconcile(recorded, entry, {}, false, defaultTarget()).launch.value_or(Launch{});
    launch.counts = recorded.counts;
    use(entry, std::move(launch), test.unit.errors);
  });
}

TEST(OwnData, CountsOutliveTheCaptureAndEditsToWhiteSpace) {
  llvm::SmallString<128> file;
  int descriptor = 0;
  ASSERT_FALSE(llvm::sys::fs::createTemporaryFile("capture", "bin", descriptor, file));
  const llvm::FileRemover remover(file);
  llvm::raw_fd_ostream(descriptor, /*shouldClose=*/true).write(reinterpret_cast<const char *>(&kTrips), sizeof(kTrips));

  RecordedLaunch recorded{.kernel = "k",
                          .grid = {64, 1, 1},
                          .block = {32, 1, 1},
                          .parameters = {std::string(reinterpret_cast<const char *>(&kStart), sizeof(kStart))}};
  withLaunch("__global__ void k(int *p) { int n = p[0]; for (int i = 0; i < n; ++i) p[i + 1] = i; }", recorded,
             [&](const KernelEntry &entry, const Launch &launch, const ParseErrors &errors) {
               recorded.counts =
                   countOnData(entry, launch, CapturedRegion{kStart, file.str().str()}, defaultTarget(), errors);
             });
  const Recording stored = Recording::parse(toLine(recorded), "launches.jsonl");
  ASSERT_EQ(stored.launches.size(), 1U);

  withLaunch("__global__ void k(int *p) {\n int n = p[0];\n for (int i = 0; i < n; ++i) // All.\n p[i+1] = i;\n}",
             stored.launches.front(), [&](const KernelEntry &entry, const Launch &launch, const ParseErrors &errors) {
               const Exploration exploration({{entry}, &launch}, defaultTarget(), errors);
               double stores = 0;
               for (const auto &[site, access] : exploration.plainRuns().front().accesses)
                 stores += access.kind == Event::Kind::Store ? access.requests : 0;
               EXPECT_NEAR(stores, kTrips, 1);
             });
}

} // namespace
} // namespace warplint
