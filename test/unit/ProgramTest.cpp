#include "checks/program/Program.h"

#include "checks/launch/LaunchReader.h"
#include "checks/program/SizeNames.h"
#include "test/unit/TestUnit.h"

namespace warplint {
namespace {

constexpr int64_t kOpen = -1;

void withLaunches(const std::string &host, llvm::function_ref<void(const Launch &)> visit) {
  TestUnit::parse("__global__ void k(int n) {}\nvoid change(int *);\nbool flip();\n" + host, [&](const TestUnit &test) {
    EXPECT_TRUE(test.unit.errors.all().empty()) << test.unit.errors.all().front().message;
    LaunchReader reader(test.index);
    for (const Launch *launch : reader.launchesOf(test.function("k")))
      visit(*launch);
  });
}

/// The argument of each launch of `k(int)`, or `kOpen` where it is no constant.
std::vector<int64_t> constantsIn(const std::string &host) {
  std::vector<int64_t> found;
  withLaunches(host, [&](const Launch &launch) {
    found.push_back(launch.terms.constantValue(launch.arguments[0].at(0)).value_or(kOpen));
  });
  return found;
}

/// The same where each unknown has its default, or else is 1000.
std::vector<int64_t> samplesIn(const std::string &host) {
  std::vector<int64_t> found;
  withLaunches(host, [&](const Launch &launch) {
    std::vector<int64_t> values;
    for (const Term &term : launch.terms.all())
      values.push_back(term.hasDefault ? term.number : 1000);
    launch.terms.evaluate(values);
    found.push_back(values[launch.arguments[0].at(0)]);
  });
  return found;
}

using Numbers = std::vector<int64_t>;

TEST(Host, RunsConstructorsAndMethods) {
  EXPECT_EQ(constantsIn(R"(
    struct Mesh {
      Mesh(int x, int y) : sizes{x, y, 5} {
        strides[2] = 1;
        for (int axis = 1; axis >= 0; --axis) strides[axis] = strides[axis + 1] * sizes[axis + 1];
      }
      void refine() { strides[0] *= 2; }
      void step() { ++steps; k<<<1, 32>>>(strides[0]); }
      int sizes[3], strides[3], steps = 0;
    };
    int main() {
      Mesh mesh(3, 4), *other = new Mesh(3, 7);
      for (int t = 0; t < 1000; ++t) mesh.step();
      other->refine();
      other->step();
    })"),
            (Numbers{20, 70}));
}

TEST(Host, GivesAMethodWhatItsConstructorSettled) {
  const std::string solver = "class Solver { int pitch, other; public: Solver(int n) : pitch(33), other(n) {}\n"
                             "void step() { k<<<1, 32>>>(pitch); }\n";
  EXPECT_EQ(constantsIn(solver + "void set() { other = 1; } };"), Numbers{33});
  EXPECT_EQ(constantsIn(solver + "void set() { pitch = 1; } };"), Numbers{kOpen});
  EXPECT_EQ(constantsIn(solver + "void set() { change(&pitch); } };"), Numbers{kOpen});
  EXPECT_EQ(constantsIn(solver + "Solver() : pitch(1) {} };"), Numbers{kOpen});
  EXPECT_EQ(constantsIn(solver + "Solver() : Solver(2) {} };"), Numbers{33});
  EXPECT_EQ(constantsIn(solver + "Solver() : Solver(2) { pitch = 1; } };"), Numbers{kOpen});
  EXPECT_EQ(
      constantsIn(
          "struct Mesh { int strides[2]; Mesh() { strides[0] = 9; } void step() { k<<<1, 32>>>(strides[0]); } };"),
      Numbers{9});
}

TEST(Host, KnowsTheSteadyMembersOfAnObjectThatIsPassedIn) {
  const auto with = [](const std::string &method, const std::string &caller) {
    return constantsIn("class Array { int count; float *start; public: Array(int n) : count(n) {}\n"
                       "float *data() { return start; } int size() const { return count; }\n" +
                       method +
                       "};\nclass Solver { Array rows; public: Solver() : rows(8) {}\n"
                       "void step() { rows.data(); k<<<1, 32>>>(rows.size()); }\n" +
                       caller + "};\nvoid run(Solver &solver) { solver.step(); }");
  };
  EXPECT_EQ(with("", ""), Numbers{8});
  EXPECT_EQ(with("void grow() { ++count; }", "void grow() { rows.grow(); }"), Numbers{kOpen});
  EXPECT_EQ(with("void renew() { void fill(Array &); fill(*this); }", "void renew() { rows.renew(); }"),
            Numbers{kOpen});
  EXPECT_EQ(with("void renew() { void fill(Array *); fill(this); }", "void renew() { rows.renew(); }"), Numbers{kOpen});
  EXPECT_EQ(with("", "void renew() { void fill(Array &); fill(rows); }"), Numbers{kOpen});
}

TEST(Host, FollowsFunctionsThatGiveReferences) {
  const std::string settings = R"(
    struct Settings {
      int &width() { return columns; }
      Settings &wide(int n) { columns = n; return *this; }
      Settings &narrow() { return wide(2); }
      int columns = 24;
    };
    Settings &settings() { static Settings only; return only; }
    void reset() { if (flip()) settings().columns = 9; }
    void run() {)";
  EXPECT_EQ(constantsIn(settings + "k<<<1, 32>>>(Settings().wide(5).narrow().columns); }"), Numbers{2});
  EXPECT_EQ(constantsIn(settings + "settings().width() = 7; k<<<1, 32>>>(settings().columns); }"), Numbers{7});
  EXPECT_EQ(constantsIn(settings + "settings().width() = 7; reset(); k<<<1, 32>>>(settings().columns); }"),
            Numbers{kOpen});
  EXPECT_EQ(constantsIn(settings + "k<<<1, 32>>>(settings().columns); }"), Numbers{kOpen});
  EXPECT_EQ(samplesIn(settings + "k<<<1, 32>>>(settings().columns); }"), Numbers{24});
}

TEST(Host, FollowsASingletonThroughItsSetters) {
  const std::string settings = R"(
    struct Settings {
      static Settings &get() { static Settings only; return only; }
      static void set(int n) { get().width = n; }
      static int read() { return get().width; }
      int width;
    };
    void step() { k<<<1, 32>>>(Settings::read()); }
    void print(int);
    int main() { Settings::set(6); )";
  EXPECT_EQ(constantsIn(settings + "step(); }"), Numbers{6});
  EXPECT_EQ(samplesIn(settings + "print(Settings::read()); step(); }"), Numbers{6});
  // Another file could call the setter.
  EXPECT_EQ(constantsIn(settings + "print(Settings::read()); step(); }"), Numbers{kOpen});
  EXPECT_EQ(samplesIn(settings + "change(&Settings::get().width); step(); }"), Numbers{1000});
}

TEST(Host, FollowsAStructFromMalloc) {
  const std::string net =
      "extern \"C\" void *malloc(unsigned long);\nstruct Net { int width; };\nvoid run() { Net *net = (Net *)malloc(";
  EXPECT_EQ(constantsIn(net + "sizeof(Net)); net->width = 4; k<<<1, 32>>>(net->width); }"), Numbers{4});
  EXPECT_EQ(constantsIn(net + "sizeof(Net)); if (net != nullptr) net->width = 4; k<<<1, 32>>>(net->width); }"),
            Numbers{4});
  EXPECT_EQ(constantsIn(net + "sizeof(Net)); if (flip()) net = nullptr; k<<<1, 32>>>(net ? 1 : 2); }"), Numbers{kOpen});
  EXPECT_EQ(constantsIn(net + "sizeof(Net)); net->width = 4; change(&net->width); k<<<1, 32>>>(net->width); }"),
            Numbers{kOpen});
}

TEST(Host, AsksTheCallersWhatAPointerLeadsTo) {
  EXPECT_EQ(constantsIn(R"(
    struct Net { int width; };
    void forward(const Net *net) { k<<<1, 32>>>(net->width); }
    void run() { Net small{1}, large{512}; forward(&small); forward(&large); })"),
            (Numbers{1, 512}));
}

TEST(Host, TakesALoopsElementsFromItsList) {
  const std::string sizes = "struct Size { int rows, columns; };\nvoid run() { Size sizes[] = {{8, 3}, {16, 3}};";
  EXPECT_EQ(constantsIn(sizes + "for (const Size &size : sizes) k<<<1, 32>>>(size.columns); }"), Numbers{3});
  EXPECT_EQ(constantsIn(sizes + "for (const Size &size : sizes) k<<<1, 32>>>(size.rows); }"), Numbers{kOpen});
  EXPECT_EQ(samplesIn(sizes + "for (const Size &size : sizes) k<<<1, 32>>>(size.rows); }"), Numbers{8});
  EXPECT_EQ(constantsIn(sizes + "sizes[1].columns = 4; for (const Size &size : sizes) k<<<1, 32>>>(size.columns); }"),
            Numbers{kOpen});
}

TEST(Host, GivesALambdaTheArgumentsOfEachCall) {
  EXPECT_EQ(constantsIn("void run() { auto go = [](int n) { k<<<1, 32>>>(n); }; go(3); go(5); }"), (Numbers{3, 5}));
  for (const char *use : {"Task task(go);", "void (*kept)(int) = go;"})
    EXPECT_EQ(constantsIn(std::string("struct Task { template <class F> Task(F) {} };\nvoid run() { auto go = [](int "
                                      "n) { k<<<1, 32>>>(n); }; go(3);") +
                          use + "}"),
              Numbers{kOpen})
        << use;
  const std::string helper = "template <class F> void twice(int n, F launch) { launch(2 * n); }\n";
  EXPECT_EQ(constantsIn(helper + "void run() { int m = 1; twice(3, [&](int n) { k<<<1, 32>>>(n + m); }); }"),
            Numbers{7});
  EXPECT_EQ(constantsIn("void run() { int m = 1; auto go = [m](int n) { k<<<1, 32>>>(n + m); }; m = 50; go(3); }"),
            Numbers{4});
  EXPECT_EQ(constantsIn("void run() { int m = 1; auto go = [&m](int n) { k<<<1, 32>>>(n + m); }; m = 50; go(3); }"),
            Numbers{53});
}

TEST(Host, FollowsWritesThroughReferencesAndPointers) {
  EXPECT_EQ(constantsIn(R"(
    struct Shape { int width, height; };
    void widen(Shape &shape) { shape.width += 1; }
    void set(Shape *shape, int width) { if (width < 0) return; shape->width = width; }
    void run() {
      Shape shape{};
      set(&shape, 8); set(&shape, -1); widen(shape);
      int &width = shape.width;
      width *= 2;
      k<<<1, 32>>>(shape.width);
    })"),
            Numbers{18});
}

TEST(Host, KeepsNoConstantThatSomeRunChanges) {
  for (const char *code : {"if (flip()) n = 2;",
                           "global = 1; reset(); n = global;",
                           "do { if (flip()) break; n = 2; } while (0);",
                           "switch (n) { case 1: if (flip()) break; n = 2; }",
                           "if (flip()) goto end; n = 2; end:;",
                           "flip() && (n = 2);",
                           "flip() ? n = 2 : 0;",
                           "while (flip()) ++n;",
                           "int *p = &n; while (flip()) { int *q = p; *q = 2; }",
                           "int *p = &n; change(p);",
                           "int &r = n; change(&r);",
                           "early(n);",
                           "inLoop(n);",
                           "auto f = [&] { n = 2; }; if (flip()) f();",
                           "auto f = [&] { n = 2; }; n = 1; if (flip()) f();",
                           "int a[2] = {1, 1}; for (int i = 0; flip(); ++i) a[i] = 2; n = a[1];",
                           "Box box{1}; while (flip()) box.grow(); n = box.size;",
                           "Box box{1}; box.unseen(); n = box.size;",
                           "Box box{1}; change(&box.at()); n = box.size;",
                           "Box box{1}; while (flip()) ++box.at(); n = box.size;",
                           "Box box{1}; if (flip()) box.at() = 2; n = box.size;",
                           "if (flip()) global = 2; n = global;",
                           "int m = 1, *p = flip() ? &n : &m; *p = 2;",
                           "int a[2] = {1, 1}; set(a + 1); n = a[1];"})
    EXPECT_EQ(constantsIn(std::string(R"(
      int global;
      void reset() { if (flip()) global = 2; }
      struct Box { int size; void grow() { ++size; } void unseen(); int &at() { return size; } };
      void early(int &n) { if (flip()) return; n = 2; }
      void inLoop(int &n) { while (flip()) if (flip()) return; n = 2; }
      void set(int *p) { *p = 2; }
      void run() { int n = 1; )") +
                          code + " k<<<1, 32>>>(n); }"),
              Numbers{kOpen})
        << code;
}

TEST(Host, RunsALoopThatDoublesOnAFormula) {
  EXPECT_EQ(samplesIn("void run(int n) { int size = 1; while (size < n) size *= 2; k<<<1, 32>>>(size); }"),
            Numbers{1024});
}

TEST(Host, TakesLogarithms) {
  EXPECT_EQ(samplesIn("#include <cmath>\nvoid run(int n) { k<<<1, 32>>>(std::ceil(std::log2(n + 24)));\n"
                      "k<<<2, 32>>>(std::ceil(log2f(float(n + 25)))); k<<<3, 32>>>(__builtin_clz(n)); }"),
            (Numbers{10, 11, 22}));
}

TEST(Host, KnowsTheStandardContainers) {
  EXPECT_EQ(constantsIn(R"(
    #include <array>
    #include <memory>
    #include <vector>
    struct Grid { Grid(long n) : cells(n * n) {} int cells; };
    void run() {
      std::vector<float> data(300);
      for (float &x : data) x = 0;
      data[1] = 2;
      k<<<1, 32>>>(data.size());
      data.resize(7);
      k<<<2, 32>>>(data.size());
      data.push_back(1);
      k<<<3, 32>>>(data.size());
      std::vector<int> shape{4, 5};
      k<<<4, 32>>>(shape[1]);
      shape[flip()] = 6;
      k<<<5, 32>>>(shape[1]);
      std::array<int, 2> tile{8, 9};
      k<<<6, 32>>>(tile[1]);
      auto grid = std::make_unique<Grid>(3);
      k<<<7, 32>>>(grid->cells);
    })"),
            (Numbers{300, 7, kOpen, 5, kOpen, 9, 9}));
}

TEST(Host, KnowsATensorsSizesInEveryFunction) {
  EXPECT_EQ(constantsIn(R"(
    #include <torch/extension.h>
    void launch(const at::Tensor &points) { k<<<1, 32>>>(points.size(1)); }
    void checked(at::Tensor points) { TORCH_CHECK(points.size(1) == 3); launch(points.contiguous()); }
    void made(long n) { launch(torch::zeros_like(torch::empty({n, 4}))); })"),
            (Numbers{3, 4}));
}

TEST(Host, TakesTheCommandLinesDefaults) {
  EXPECT_EQ(samplesIn(R"(
    int atoi(const char *);
    int main(int argc, char **argv) {
      int rows = argc > 1 ? atoi(argv[1]) : 48, columns = 7;
      for (int i = 2; i < argc; ++i) if (argv[i][1] == 'c') columns = atoi(argv[++i]);
      k<<<1, 32>>>(rows);
      k<<<2, 32>>>(columns);
      k<<<3, 32>>>(atoi(argv[3]));
    })"),
            (Numbers{48, 7, 1000}));
}

TEST(Host, CountsTheLoopsAroundALaunchAndItsCallers) {
  Numbers repeats;
  withLaunches(R"(
    void step() { for (int i = 0; i < 3; ++i) k<<<1, 32>>>(1); }
    int main() { for (int t = 0; t < 100; ++t) for (int s = 0; s < 2; ++s) step(); k<<<1, 32>>>(2); })",
               [&](const Launch &launch) { repeats.push_back(static_cast<int64_t>(launch.repeats)); });
  EXPECT_EQ(repeats, (Numbers{600, 1}));
}

TEST(SizeNames, TellAWindowsStepFromARowsLength) {
  EXPECT_EQ(usualValueOf("stride_h", {"kernel_h", "stride_h"}), 2);
  EXPECT_EQ(usualValueOf("params.numDims", {}), 3);
  EXPECT_EQ(usualValueOf("filter_radius", {}), 3);
  EXPECT_EQ(usualValueOf("num_levels", {}), 8);
  for (const char *name : {"stride", "width", "head_dim", "dim_x", "n", "d", "size"})
    EXPECT_EQ(usualValueOf(name, {"rows", "stride"}), std::nullopt) << name;
}

void withProgram(const std::string &host, llvm::function_ref<void(const Program &)> visit) {
  TestUnit::parse("__global__ void k(float *x) {}\nvoid keep(float *);\n" + host, [&](const TestUnit &test) {
    EXPECT_TRUE(test.unit.errors.all().empty()) << test.unit.errors.all().front().message;
    visit(Program::of(test.function("f"), test.index));
  });
}

TEST(Program, FollowsBuffersThroughHelpersAndLoops) {
  using Kind = Program::Step::Kind;
  withProgram(R"(struct Field { float *data; Field(int n) { cudaMalloc((void **)&data, 4 * n); } };
                 void step(float *x) { k<<<1, 32>>>(x + 8); }
                 void f(bool last) { Field a(100), b(100); int rounds = 50;
                   for (int r = 0; r < rounds; ++r) { step(a.data); if (last) step(b.data); }
                   cudaFree(a.data); })",
              [](const Program &program) {
                ASSERT_TRUE(
                    llvm::equal(llvm::map_range(program.steps, [](const Program::Step &step) { return step.kind; }),
                                std::array{Kind::Allocate, Kind::Allocate, Kind::Launch, Kind::Launch, Kind::Free}));
                const Program::Loop &loop = program.loops.front();
                EXPECT_EQ(loop.rounds, 50);
                EXPECT_FALSE(Program::isGuarded(program.stepsOf(loop)[0], loop));
                EXPECT_TRUE(Program::isGuarded(program.stepsOf(loop)[1], loop));
                const auto bufferAt = [&](size_t step) {
                  return program.bufferOf(program.steps[step].arguments[0]).value_or(0);
                };
                EXPECT_EQ(bufferAt(2), bufferAt(4));
                EXPECT_NE(bufferAt(2), bufferAt(3));
                EXPECT_EQ(program.terms.constantValue(program.buffers.at(bufferAt(2)).bytes.value_or(0)), 400);
              });
}

TEST(Program, KnowsWhichBuffersEscape) {
  for (const auto &[rest, isPrivate] : {std::pair{"cudaFree(t);", true},
                                        {"keep(t + 1);", false},
                                        {"*out = t;", false},
                                        {"global = t;", false},
                                        {"return t;", false},
                                        {"k<<<1, 1>>>(t);", false}})
    withProgram(
        std::string("float *global; float *f(float **out) { float *t; cudaMalloc((void **)&t, 4); k<<<1, 1>>>(t);") +
            rest + "return nullptr; }",
        [&](const Program &program) {
          EXPECT_EQ(program.isPrivateTo(program.steps[1].arguments[0], program.steps[1]), isPrivate) << rest;
        });
}

} // namespace
} // namespace warplint
