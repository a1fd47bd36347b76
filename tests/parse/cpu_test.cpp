// Tests in the assembly of x86, AArch64, RISC-V and POWER.

#include <fenceline/fix.hpp>
#include <fenceline/report.hpp>

#include "parse/helpers.hpp"

namespace fenceline {
namespace {

/// Each row has the code of one thread, and the final value of `result`.
void expect_results(const std::string& start, const std::string& result, const Table& rows) {
  for (const auto& [code, value] : rows) {
    EXPECT_EQ(
        states_of(fenceline::Test::parse(fmt::format("{}\nP0;\n{};\nlocations [{};]", start, code, result))),
        result + "=" + value)
        << code;
  }
}

TEST(Cpus, AArch64ComputesWhatTheManualSays) {
  expect_results(
      "AArch64 t { x=5; int a[3]={1,2,3}; uint8_t b=200; 0:X1=x; 0:X2=a; 0:X3=b; 0:X4=-3; 0:X5=6; }", "0:X0",
      {
          {"MOV W0,#-1; ADD X0,X0,#1", "4294967296"},
          {"MOV X0,#1; LSL X0,X0,#33; MOV W0,W0", "0"},
          {"MOVZ X0,#1,LSL #32; MOVK X0,#7", "4294967303"},
          {"MOVN W0,#0", "-1"},
          {"ADD X0,X5,W4,SXTW #1", "0"},
          {"ADD X0,X5,W4,UXTB", "259"},
          {"SUB W0,W5,W4,ASR #1", "8"},
          {"LSR W0,W4,#28", "15"},
          {"ROR W0,W5,#2", "-2147483647"},
          {"BIC W0,W5,#2; ORN W0,W0,W4; EON W0,W0,WZR", "-7"},
          {"SDIV W0,W5,W4; MADD W0,W0,W4,W5", "12"},
          {"UDIV W0,W5,WZR", "0"},
          {"UBFX W0,W5,#1,#2; SBFX W0,W0,#0,#2", "-1"},
          {"CMP W4,W5; CSET W0,LT; CINC W0,W0,HI", "2"},
          {"CMN W4,W5; CSET W0,CS", "1"},
          {"MOV W6,#0x7fffffff; ADDS W6,W6,#1; CSET W0,VS; CINC W0,W0,MI; CINC W0,W0,GE", "3"},
          {"TST W5,#1; CSNEG W0,W4,W5,NE; CSET W6,CC; ADD W0,W0,W6", "-5"},
          {"MOV W0,#1; TBNZ W5,#2,End; MOV W0,#2; End:", "1"},
          {"MOV W0,#0; Again: ADD W0,W0,#3; SUBS W5,W5,#1; B.GT Again", "18"},
          {"LDRB W0,[X3]", "200"},
          {"LDRSB X0,[X3]", "-56"},
          {"LDR W6,[X2],#4; LDR W0,[X2,#4]!; LDUR W6,[X2,#-4]; ADD W0,W0,W6", "5"},
          {"MOV X6,#2; LDR W0,[X2,X6,LSL #2]", "3"},
          {"STP W4,W5,[X2]; LDP W6,W0,[X2,#4]; SUB W0,W0,W6", "-3"},
          {"LDSMIN W4,W6,[X1]; LDR W0,[X1]", "-3"},
          {"STUMINL W4,[X1]; LDR W0,[X1]", "5"},
          {"LDCLRAL W5,W6,[X1]; LDSET W6,W0,[X1]", "1"},
          {"STADDB W5,[X3]; SWPAB W4,W0,[X3]", "206"},
          {"MOV W6,#5; CASAL W6,W4,[X1]; LDR W0,[X1]", "-3"},
          {"MOV W0,#4; CAS W0,W4,[X1]", "5"},
          {"LDXR W6,[X1]; CLREX; STXR W0,W6,[X1]", "1"},
      });
}

TEST(Cpus, RiscvComputesWhatTheManualSays) {
  expect_results("RISCV t { x=5; uint16_t h=65535; 0:s0=x; 0:s1=h; 0:t0=-3; 0:t1=6; }", "0:x10",
                 {
                     {"li x0,3; mv a0,zero", "0"},
                     {"lui a0,0x80000; addiw a0,a0,-1", "2147483647"},
                     {"srliw a0,t0,28; slli a0,a0,32; srai a0,a0,34", "3"},
                     {"slt a0,t0,t1; sltiu a1,t0,6; sub a0,a0,a1", "1"},
                     {"div a0,t1,x0; rem a1,t1,x0; add a0,a0,a1", "5"},
                     {"remuw a0,t0,t1", "1"},
                     {"li a0,1; bgeu t0,t1,End; li a0,2; End:", "1"},
                     {"li a0,1; bgtz t0,End; li a0,2; End:", "2"},
                     {"lh a0,0(s1)", "-1"},
                     {"lhu a0,(s1)", "65535"},
                     {"la a1,x; sw t0,0(a1); lwu a0,0(s0)", "4294967293"},
                     {"amomaxu.w.aqrl x0,t0,(s0); amomin.w a0,t1,(s0)", "-3"},
                     {"li a1,5; amocas.w a1,t1,(s0); lw a0,0(s0)", "6"},
                     {"sc.w a0,t1,(s0)", "1"},
                 });
}

TEST(Cpus, PowerComputesWhatTheManualSays) {
  expect_results("PPC t { x=5; int a[2]={1,2}; 0:r0=9; 0:r2=x; 0:r3=a; 0:r4=-3; 0:r5=6; %s=x; }", "0:r1",
                 {
                     {"addi r1,r0,1", "1"},
                     {"add r1,r0,r5", "15"},
                     {"lis r1,0xffff; ori r1,r1,1", "-65535"},
                     {"subf r1,r4,r5; mulli r1,r1,2; divw r1,r1,r4", "4294967290"},
                     {"li r6,32; slw r1,r5,r6", "0"},
                     {"srawi r1,r4,1; clrldi r1,r1,60", "14"},
                     {"li r1,1; cmplw cr7,r4,r5; bgt cr7,End; li r1,2; End:", "1"},
                     {"li r1,1; andi. r6,r5,1; bne- End; li r1,2; End:", "2"},
                     {"rlwinm r1,r5,30,0,3", "2147483648"},
                     {"lwzx r1,0,r2", "5"},
                     {"lwz r1,0,%s", "5"},
                     {"stwu r4,4(r3); lwa r1,0(r3)", "-3"},
                 });
}

TEST(Cpus, X86ComputesWhatTheManualSays) {
  expect_results("X86_64 t { x=5; int a[2]={1,2}; 0:rbx=-3; 0:rcx=6; 0:rsi=a; }", "0:rax",
                 {
                     {"movl %ebx,%eax; addq $3,%rax", "4294967296"},
                     {"movq %rbx,%rax; movb $0,%al", "-256"},
                     {"movq $1,%rdx; movl (%rsi,%rdx,4),%eax", "2"},
                     {"leaq 4(%rsi),%rdx; movl -4(%rdx),%eax; addl x(%rip),%eax", "6"},
                     {"cmpl %ecx,%ebx; setl %al; seta %dl; addl %edx,%eax", "2"},
                     {"addl %ecx,%ebx; incl %ebx; cmovc %ecx,%eax", "6"},
                     {"shrl $2,%ecx; setc %al; negl %eax", "-1"},
                     {"lock xaddl %ecx,(x); movl (x),%eax; subl %ecx,%eax", "6"},
                     {"lock; cmpxchgl %ecx,(x)", "5"},
                     {"movl $5,%eax; lock cmpxchgl %ecx,(x); jnz End; movl (x),%eax; End:", "6"},
                     {"lock btsl $1,(x); jc End; movl (x),%eax; End:", "7"},
                 });
  expect_results("X86 t { x=5; 0:EBX=x; }", "0:EAX",
                 {
                     {"MOV ECX,$-2; XCHG ECX,[EBX]; MOV EAX,[x]; SUB EAX,ECX", "-7"},
                     {"dec dword ptr [x]; mov eax,[x]", "4"},
                 });
}

TEST(Cpus, TheLogIsHerds) {
  const auto test = fenceline::Test::parse(R"(RISCV name (other) "Title"
a line of prose
{ int *p = &y; 0:a0=p; uint32_t 0:t0; }
P0 ;
ld a1,0(a0) ; li t0,-1 ; sw t0,0(a1) ;
final (P0:a1 = y /\ 0:t0 = -1 /\ y = 0xffffffff);
with default: ~exists;
<< show 0 >>
)");
  const std::string log = to_herd(check(test, Model::builtin("riscv")), {});
  EXPECT_THAT(log,
              testing::StartsWith("Test name Allowed\nStates 1\n0:x5=4294967295; 0:x11=y; [y]=-1;\nOk\n"));
  EXPECT_THAT(log, testing::HasSubstr("\nCondition exists ("));
}

TEST(Cpus, TheLogHasTheKernelsNameForARace) {
  const auto test = fenceline::Test::parse(
      "C t.litmus\n{}\nP0(int *x) { WRITE_ONCE(*x, 1); }\nP1(int *x) { *x = 2; }\nexists (x=1)");
  EXPECT_THAT(
      to_herd(check(test, Model::builtin("linux")), {}),
      testing::AllOf(testing::StartsWith("Test t Allowed"), testing::HasSubstr("\nFlag data-race\n")));
}

TEST(Cpus, AnAddressIsFollowedUpToTheLimit) {
  // Each jump takes the address one label further back, where the next move has not yet hidden it.
  const auto chain = [](int jumps) {
    std::string text = "RISCV t\n{}\nP0;\nL0: nop;\n";
    for (int i = 1; i <= jumps; ++i) text += fmt::format("li x1,0;\nL{}: bnez x2,L{};\n", i, i - 1);
    return fenceline::Test::parse(text + fmt::format("la x1,x;\nbnez x2,L{};", jumps));
  };
  EXPECT_NO_THROW(chain(250));
  EXPECT_THAT([&] { chain(260); }, testing::ThrowsMessage<Error>(testing::HasSubstr("the limit of 256")));
}

TEST(Cpus, WhatIsLeftOutIsRefusedByName) {
  for (const auto& [text, mention] : Table{
           {"AArch64 t\n{ 0:X1=x; }\nP0;\nLDR W0,[X1];\n`LDRB W0,[X1];", "mixed sizes"},
           {"AArch64 t\n{ uint64_t `x=0x100000000; 0:X1=x; }\nP0;\nLDR W0,[X1];", "mixed sizes"},
           {"AArch64 t\n{}\nP0;\n`LDXP X0,X1,[X2];", "mixed sizes"},
           {"AArch64 t\n{}\nP0;\n`TLBI VMALLE1IS;", "page tables"},
           {"AArch64 t\n{ 0:X1=`PTE(x); }\nP0;\nNOP;", "page tables"},
           {"AArch64 t\n{ 0:X1=`P0:L0; }\nP0;\nL0: NOP;", "instruction fetches"},
           {"AArch64 t\nVariant=`vmsa\n{}\nP0;\nNOP;", "vmsa"},
           {"AArch64 t\n{}\nP0;\nNOP;\nexists `fault(P0,x)", "faults"},
           {"X86_64 t\n{}\nP0;\n`movnti %eax,(x);", "non-temporal"},
           {"`ARM t\n{}\nP0;\nDMB;", "AArch64"},
       })
    expect_refusal(text, mention);
}

TEST(Cpus, MistakesGetTheirPosition) {
  for (const auto& [text, mention] : Table{
           {"AArch64 t\n{}\nP0;\n`LRD W0,[X1];", "'LRD' is unknown"},
           {"AArch64 t\n{}\nP0;\nLDR `W31,[X1];", "a register"},
           {"AArch64 t\n{}\nP0;\nDMB `ALL;", "option"},
           {"AArch64 t\n{}\nP0;\nB `Nowhere;", "no label"},
           {"AArch64 t\n{ 0:`Y1=x; }\nP0;\nNOP;", "no register"},
           {"RISCV t\n{ 0:`x0=1; }\nP0;\nnop;", "always 0"},
           {"RISCV t\n{ x=1; `x=2; }\nP0;\nnop;", "another initial value"},
           {"RISCV t\n{ int `a[1]={1,2}; }\nP0;\nnop;", "fewer elements"},
           {"PPC t\n{ `2:r1=x; }\nP0;\nsync;", "no thread"},
           {"PPC t\n{}\nP0;\nlwz r1,0(%`y);", "a register"},
           {"PPC t\n{}\nP0;\nadd r4,r1,`3;", "a register"},
           {"PPC t\n{}\nP0;\ncmpw r1,`3;", "a register"},
           {"X86 t\n{}\nP0;\nMOV `$1,[x];", "comes first"},
           {"X86 t\n{}\nP0;\nMOV `EXA,[x];", "a register"},
           {"X86_64 t\n{}\nP0;\n`lock movl $1,(x);", "'lock' goes before"},
           {"X86 t\n{}\nP0;\nMOV [x],1;\nexists `y=1", "unknown location"},
       })
    expect_refusal(text, mention);
}

/// Message passing, with a cell to fill in between the accesses of each thread.
Test passing(const std::string& header, const std::string& first, const std::string& second) {
  const std::map<std::string, std::string> forms = {
      {"AArch64",
       "{{ 0:X0=1; 0:X1=x; 0:X2=y; 1:X1=x; 1:X2=y; }}\nP0 | P1 ;\nSTR W0,[X1] | LDR W3,[X2] ;\n{} | {} "
       ";\nSTR W0,[X2] | LDR W4,[X1] ;\n~exists (1:X3=1 /\\ 1:X4=0)"},
      {"RISCV",
       "{{ 0:x5=1; 0:x1=x; 0:x2=y; 1:x1=x; 1:x2=y; }}\nP0 | P1 ;\nsw x5,0(x1) | lw x3,0(x2) ;\n{} | {} ;\nsw "
       "x5,0(x2) | lw x4,0(x1) ;\n~exists (1:x3=1 /\\ 1:x4=0)"},
      {"PPC",
       "{{ 0:r5=1; 0:r1=x; 0:r2=y; 1:r1=x; 1:r2=y; }}\nP0 | P1 ;\nstw r5,0(r1) | lwz r3,0(r2) ;\n{} | {} "
       ";\nstw r5,0(r2) | lwz r4,0(r1) ;\n~exists (1:r3=1 /\\ 1:r4=0)"},
  };
  return Test::parse(header + " t\n" + fmt::format(fmt::runtime(forms.at(header)), first, second));
}

TEST(Cpus, FixAddsTheLightestFences) {
  for (const auto& [header, first, second] :
       {std::tuple("AArch64", "DMB ISHST", "DMB ISHLD"), std::tuple("RISCV", "fence rw,w", "fence r,rw"),
        std::tuple("PPC", "lwsync", "lwsync")}) {
    const auto test = passing(header, "", "");
    const Fix mended = fix(test, Model::builtin(test.default_model()));
    ASSERT_EQ(mended.changes.size(), 2U) << header;
    EXPECT_THAT(mended.changes[0].description, testing::HasSubstr(fmt::format("`{}`", first)));
    EXPECT_THAT(mended.changes[1].description, testing::HasSubstr(fmt::format("`{}`", second)));
  }
}

TEST(Cpus, FixLeavesAnExclusivePairWhole) {
  const auto test = fenceline::Test::parse(R"(RISCV t
{ 0:x5=1; 0:x1=x; 0:x2=y; 1:x1=x; 1:x2=y; }
P0             | P1               ;
sw x5,0(x1)    | lr.w x3,0(x2)    ;
sw.rl x5,0(x2) | sc.w x6,x3,0(x2) ;
               | lw x4,0(x1)      ;
~exists (1:x3=1 /\ 1:x4=0))");
  const Fix mended = fix(test, Model::builtin("riscv"));
  ASSERT_EQ(mended.changes.size(), 1U);
  EXPECT_THAT(mended.changes[0].description, testing::HasSubstr("after `sc.w"));
}

TEST(Cpus, WeakeningKeepsABarriersDomain) {
  const Fix weakened = weaken(passing("AArch64", "DMB SY", "DSB OSH"), Model::builtin("arm"));
  EXPECT_THAT(weakened.text, testing::AllOf(testing::HasSubstr("DMB ST"), testing::HasSubstr("DSB OSHLD")));
}

}  // namespace
}  // namespace fenceline
