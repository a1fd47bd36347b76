// Random threads must get the same answers as a PTX kernel, from the explorer, and as a litmus test, from Z3.
// In a kernel, plain accesses are no events and a witness is a slice, so this tests what litmus tests cannot.

#include <fmt/format.h>

#include "compile/helpers.hpp"
#include "random/dice.hpp"

namespace fenceline::compile {
namespace {

using random::Dice;

/// Some code in CUDA, and the same in PTX.
struct Twins {
  std::string cuda;
  std::string ptx;

  void add(const Twins& more) {
    cuda += more.cuda;
    ptx += more.ptx;
  }
};

class Writer {
 public:
  explicit Writer(unsigned seed) : dice_(seed), is_careful_(dice_.one_in(2)) {}

  static constexpr int groups = 2;
  static constexpr int threads = 2;

  Twins program() {
    Twins all{
        "CUDA twin\n{ int x, y, f, g, lock; }\n",
        ".version 8.0\n.target sm_90\n.address_size 64\n.global .u32 x, y, f, g, lock;\n.entry twin() {\n"
        ".reg .b32 r0, r1, t, id;\n.reg .pred p;\nmov.u32 r0, 0;\nmov.u32 r1, 0;\nmov.u32 t, %tid.x;\n"
        "mov.u32 id, %ctaid.x;\nmad.lo.u32 id, id, 2, t;\n"};
    bool meets = false;
    for (int id = 0; id < groups * threads; ++id) {
      all.add({fmt::format("P{}@cta {},gpu 0 {{\nint r0 = 0, r1 = 0;\n", id, id / threads),
               fmt::format("setp.ne.u32 p, id, {0};\n@p bra SKIP{0};\n", id)});
      if (id % threads == 0) meets = dice_.one_in(2);
      const int count = dice_.one_in(5) ? 0 : 1 + dice_.below(3);
      const int barrier = meets ? dice_.below(count + 1) : -1;
      for (int index = 0; index <= count; ++index) {
        if (index == barrier) all.add(meeting());
        if (index < count) all.add(statement(true));
      }
      const int first = dice_.below(3);
      const int second = dice_.below(3);
      if (first + second > 0 && dice_.one_in(2))
        all.add({fmt::format("assert(r0 != {} || r1 != {});\n", first, second),
                 fmt::format("setp.eq.u32 p, r0, {};\nsetp.eq.and.u32 p, r1, {}, p;\n@p trap;\n", first,
                             second)});
      all.add({"}\n", fmt::format("ret;\nSKIP{}:\n", id)});
    }
    all.ptx += "ret;\n}\n";
    return all;
  }

 private:
  /// As CUDA and PTX spell it.
  Twins scope() { return !is_careful_ && dice_.one_in(4) ? Twins{"block", "cta"} : Twins{"device", "gpu"}; }
  std::string order(const char* strong) { return dice_.one_in(is_careful_ ? 6 : 2) ? "relaxed" : strong; }
  static std::string atomic(const std::string& place, const Twins& scope) {
    return fmt::format("cuda::atomic_ref<int, cuda::thread_scope_{}>({})", scope.cuda, place);
  }

  Twins load(const std::string& target, const std::string& place) {
    const Twins its = scope();
    const std::string mode = order("acquire");
    return {fmt::format("{} = {}.load(cuda::memory_order_{});\n", target, atomic(place, its), mode),
            fmt::format("ld.{}.{}.global.u32 {}, [{}];\n", mode, its.ptx, target, place)};
  }
  Twins store(const std::string& place, int value) {
    const Twins its = scope();
    const std::string mode = order("release");
    return {fmt::format("{}.store({}, cuda::memory_order_{});\n", atomic(place, its), value, mode),
            fmt::format("st.{}.{}.global.u32 [{}], {};\n", mode, its.ptx, place, value)};
  }
  Twins update(const std::string& target, const std::string& place, bool adds) {
    const Twins its = scope();
    const std::string mode = order("acq_rel");
    return {fmt::format("{} = {}.{}(1, cuda::memory_order_{});\n", target, atomic(place, its),
                        adds ? "fetch_add" : "exchange", mode),
            fmt::format("atom.{}.{}.global.{} {}, [{}], 1;\n", mode, its.ptx, adds ? "add.u32" : "exch.b32",
                        target, place)};
  }
  Twins only_if(const std::string& tested, int value, const Twins& body) {
    return {fmt::format("if ({} == {}) {{ {} }}\n", tested, value, body.cuda),
            fmt::format("setp.ne.u32 p, {0}, {1};\n@p bra L{2};\n{3}L{2}:\n", tested, value, ++labels_,
                        body.ptx)};
  }
  /// A thread that skips it lets it open by exiting.
  Twins meeting() {
    Twins barrier{"__syncthreads();\n", "barrier.sync 0;\n"};
    if (!dice_.one_in(3)) return barrier;
    Twins code = load("r0", "f");
    code.add(only_if("r0", dice_.below(2), barrier));
    return code;
  }
  Twins repeat(const Twins& body, const std::string& tested, int value) {
    return {fmt::format("do {{ {} }} while ({} == {});\n", body.cuda, tested, value),
            fmt::format("L{0}:\n{1}setp.eq.u32 p, {2}, {3};\n@p bra L{0};\n", ++labels_, body.ptx, tested,
                        value)};
  }
  Twins plain(const std::string& target) {
    const std::string place = dice_.one_in(is_careful_ ? 20 : 8) ? "f" : dice_.pick({"x", "y"});
    const int value = 1 + dice_.below(2);
    if (dice_.one_in(2))
      return {fmt::format("{} = {};\n", place, value),
              fmt::format("st.global.u32 [{}], {};\n", place, value)};
    return {fmt::format("{} = {};\n", target, place),
            fmt::format("ld.global.u32 {}, [{}];\n", target, place)};
  }

  Twins statement(bool may_nest) {
    const std::string target = dice_.pick({"r0", "r1"});
    const std::string flag = dice_.pick({"f", "f", "g"});
    Twins code;
    switch (dice_.below(may_nest ? 11 : 7)) {
      case 0:
        return plain(target);
      case 1:
        return load(target, flag);
      case 2:
        return store(flag, 1 + dice_.below(2));
      case 3:
      case 4:
        return update(target, flag, !dice_.one_in(4));
      case 5:
        return {"__threadfence();\n", "fence.sc.gpu;\n"};
      case 6:
        code = plain(target);
        code.add(store(flag, 1));
        return code;
      case 7:
      case 8:
        code = repeat(load(target, flag), target, 0);
        code.add(plain(target));
        return code;
      case 9:
        code = repeat(update(target, "lock", false), target, 1);
        code.add(statement(false));
        code.add(store("lock", 0));
        return code;
      default:
        return only_if(target, 1, statement(false));
    }
  }

  Dice dice_;
  /// Its programs mostly have no race.
  bool is_careful_;
  int labels_ = 0;
};

TEST(Twins, AKernelGetsTheAnswersOfItsLitmusTest) {
  const random::Seeds seeds(150);
  const Model model = Model::builtin("ptx");
  Project project;
  std::map<Verdict, unsigned> counts;
  for (unsigned seed = seeds.first; seed < seeds.end; ++seed) {
    Writer writer(seed);
    const Twins twins = writer.program();
    const auto scheduler = static_cast<Scheduler>(seed % scheduler_names.size());
    Options options{.ask = {"race", "assert_fails", "hang"},
                    .scheduler = scheduler,
                    .survey_progress = false,
                    .timeout = std::chrono::seconds(5)};
    SCOPED_TRACE(fmt::format("seed {}, {}\n{}{}", seed,
                             scheduler_names.at(static_cast<std::size_t>(scheduler)), twins.cuda, twins.ptx));
    const auto kernel = fenceline::Test::load(project.write("twin.ptx", twins.ptx),
                                              {.groups = {Writer::groups}, .threads = {Writer::threads}});
    Result ours;
    ASSERT_NO_THROW(ours = check(kernel, model, options));
    options.engine = Engine::Z3;
    const Result theirs = check(fenceline::Test::parse(twins.cuda), model, options);
    // A thread that fails ends its kernel, and goes on in a litmus test.
    const bool fails = theirs.assert_fails != Verdict::No;
    for (const auto& [name, own, other] : {std::tuple("race", ours.race(), theirs.race()),
                                           {"assert_fails", ours.assert_fails, theirs.assert_fails},
                                           {"hang", ours.hang, theirs.hang}}) {
      ++counts[own.value()];
      if (own == Verdict::Unknown || other == Verdict::Unknown ||
          (fails && own == Verdict::No && name != std::string_view("assert_fails")))
        continue;
      EXPECT_EQ(own, other) << name;
    }
  }
  EXPECT_GE(counts[Verdict::Yes], seeds.count() / 2);
  EXPECT_GE(counts[Verdict::No], seeds.count());
  EXPECT_LE(counts[Verdict::Unknown], seeds.count() / 10);
}

}  // namespace
}  // namespace fenceline::compile
