#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

/// The part of LLVM's C interface that the reader uses. Bitcode needs an LLVM as new as its producer, so the
/// library is opened when a program is loaded, and building fenceline needs none of it. The numbers of the
/// enumerations are fixed by that interface.
namespace fenceline::ir {

using ContextRef = struct OpaqueContext*;
using ModuleRef = struct OpaqueModule*;
using BufferRef = struct OpaqueBuffer*;
using TypeRef = struct OpaqueType*;
using BlockRef = struct OpaqueBlock*;
using MetadataRef = struct OpaqueMetadata*;
using AttributeRef = struct OpaqueAttribute*;
using LayoutRef = struct OpaqueLayout*;
using EntriesRef = struct OpaqueEntries*;
using UseRef = struct OpaqueUse*;
using RecordRef = struct OpaqueRecord*;
/// An instruction, a constant, an argument or a global.
using Node = struct OpaqueValue*;

// clang-format off
enum class Operation {
  None, Ret, Br, Switch, IndirectBr, Invoke, Unreachable = 7, Add, FAdd, Sub, FSub, Mul, FMul, UDiv, SDiv,
  FDiv, URem, SRem, FRem, Shl, LShr, AShr, And, Or, Xor, Alloca, Load, Store, GetElementPtr, Trunc, ZExt,
  SExt, FPToUI, FPToSI, UIToFP, SIToFP, FPTrunc, FPExt, PtrToInt, IntToPtr, BitCast, ICmp, FCmp, Phi, Call,
  Select, VAArg = 49, ExtractElement, InsertElement, ShuffleVector, ExtractValue, InsertValue, Fence,
  CmpXchg, AtomicRmw, Resume, LandingPad, FNeg = 66, CallBr, Freeze, PtrToAddr,
};
enum class NodeKind {
  Argument, Function = 5, Alias, IFunc, Variable, BlockAddress, Expression, Array, Struct, Vector, Undef,
  Zero, DataArray, DataVector, Integer, Float, Null, Token, Metadata, Assembly, Instruction, Poison,
};
enum class TypeKind {
  Void, Half, Float, Double, Extended, Quad, DoubleDouble, Label, Integer, Function, Struct, Array, Pointer,
  Vector, BFloat = 18,
};
enum class Linkage {
  External, AvailableExternally, Appending = 7, Internal, Private, ExternalWeak = 12,
};
enum class MetadataKind {
  Subrange = 9, Enumerator, BasicType, DerivedType, CompositeType, File = 15, CompileUnit, Subprogram,
  LexicalBlock, LexicalBlockFile, Namespace,
};
enum class Predicate { Eq = 32, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle };
enum class Update {
  Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, FAdd, FSub, FMax, FMin, UIncWrap, UDecWrap,
  USubCond, USubSat,
};

// Each is `LLVM` and then its name. LLVM 14 and all later versions have these.
#define FENCELINE_LLVM_FUNCTIONS(F) \
  F(ContextCreate, ContextRef()) \
  F(ContextDispose, void(ContextRef)) \
  F(ContextSetDiagnosticHandler, void(ContextRef, void (*)(void*, void*), void*)) \
  F(CreateMemoryBufferWithMemoryRangeCopy, BufferRef(const char*, std::size_t, const char*)) \
  F(ParseIRInContext, int(ContextRef, BufferRef, ModuleRef*, char**)) \
  F(VerifyModule, int(ModuleRef, int, char**)) \
  F(DisposeMessage, void(char*)) \
  F(PrintValueToString, char*(Node)) \
  F(PrintTypeToString, char*(TypeRef)) \
  F(GetTarget, const char*(ModuleRef)) \
  F(GetDataLayoutStr, const char*(ModuleRef)) \
  F(SetDataLayout, void(ModuleRef, const char*)) \
  F(GetModuleDataLayout, LayoutRef(ModuleRef)) \
  F(GetModuleInlineAsm, const char*(ModuleRef, std::size_t*)) \
  F(PointerSize, unsigned(LayoutRef)) \
  F(ByteOrder, int(LayoutRef)) \
  F(ABISizeOfType, std::uint64_t(LayoutRef, TypeRef)) \
  F(ABIAlignmentOfType, unsigned(LayoutRef, TypeRef)) \
  F(SizeOfTypeInBits, std::uint64_t(LayoutRef, TypeRef)) \
  F(OffsetOfElement, std::uint64_t(LayoutRef, TypeRef, unsigned)) \
  F(GetFirstFunction, Node(ModuleRef)) \
  F(GetNextFunction, Node(Node)) \
  F(GetFirstGlobal, Node(ModuleRef)) \
  F(GetNextGlobal, Node(Node)) \
  F(GetFirstGlobalAlias, Node(ModuleRef)) \
  F(GetNextGlobalAlias, Node(Node)) \
  F(GetGlobalParent, ModuleRef(Node)) \
  F(GetLinkage, Linkage(Node)) \
  F(GetSection, const char*(Node)) \
  F(IsDeclaration, int(Node)) \
  F(IsThreadLocal, int(Node)) \
  F(IsGlobalConstant, int(Node)) \
  F(GetInitializer, Node(Node)) \
  F(GlobalGetValueType, TypeRef(Node)) \
  F(GetTypeKind, TypeKind(TypeRef)) \
  F(TypeIsSized, int(TypeRef)) \
  F(IntTypeInContext, TypeRef(ContextRef, unsigned)) \
  F(GetTypeContext, ContextRef(TypeRef)) \
  F(GetElementType, TypeRef(TypeRef)) \
  F(GetArrayLength, unsigned(TypeRef)) \
  F(GetVectorSize, unsigned(TypeRef)) \
  F(CountStructElementTypes, unsigned(TypeRef)) \
  F(StructGetTypeAtIndex, TypeRef(TypeRef, unsigned)) \
  F(CountParamTypes, unsigned(TypeRef)) \
  F(IsFunctionVarArg, int(TypeRef)) \
  F(TypeOf, TypeRef(Node)) \
  F(GetValueKind, NodeKind(Node)) \
  F(GetValueName2, const char*(Node, std::size_t*)) \
  F(GetNumOperands, int(Node)) \
  F(GetOperand, Node(Node, unsigned)) \
  F(GetConstOpcode, Operation(Node)) \
  F(ConstIntGetZExtValue, std::uint64_t(Node)) \
  F(ConstBitCast, Node(Node, TypeRef)) \
  F(IsConstantString, int(Node)) \
  F(GetAsString, const char*(Node, std::size_t*)) \
  F(GetElementAsConstant, Node(Node, unsigned)) \
  F(CountParams, unsigned(Node)) \
  F(GetParam, Node(Node, unsigned)) \
  F(GetFirstBasicBlock, BlockRef(Node)) \
  F(GetNextBasicBlock, BlockRef(BlockRef)) \
  F(GetFirstInstruction, Node(BlockRef)) \
  F(GetNextInstruction, Node(Node)) \
  F(GetInstructionParent, BlockRef(Node)) \
  F(GetBasicBlockParent, Node(BlockRef)) \
  F(GetFirstUse, UseRef(Node)) \
  F(GetNextUse, UseRef(UseRef)) \
  F(GetUser, Node(UseRef)) \
  F(GetInstructionOpcode, Operation(Node)) \
  F(GetNumSuccessors, unsigned(Node)) \
  F(GetSuccessor, BlockRef(Node, unsigned)) \
  F(GetCondition, Node(Node)) \
  F(CountIncoming, unsigned(Node)) \
  F(GetIncomingValue, Node(Node, unsigned)) \
  F(GetIncomingBlock, BlockRef(Node, unsigned)) \
  F(GetICmpPredicate, Predicate(Node)) \
  F(GetFCmpPredicate, unsigned(Node)) \
  F(GetAllocatedType, TypeRef(Node)) \
  F(GetGEPSourceElementType, TypeRef(Node)) \
  F(GetNumIndices, unsigned(Node)) \
  F(GetIndices, const unsigned*(Node)) \
  F(GetNumMaskElements, unsigned(Node)) \
  F(GetMaskValue, int(Node, unsigned)) \
  F(GetOrdering, unsigned(Node)) \
  F(GetCmpXchgSuccessOrdering, unsigned(Node)) \
  F(GetCmpXchgFailureOrdering, unsigned(Node)) \
  F(GetWeak, int(Node)) \
  F(GetAtomicRMWBinOp, Update(Node)) \
  F(GetCalledValue, Node(Node)) \
  F(GetCalledFunctionType, TypeRef(Node)) \
  F(GetNumArgOperands, unsigned(Node)) \
  F(IsCleanup, int(Node)) \
  F(GetEnumAttributeKindForName, unsigned(const char*, std::size_t)) \
  F(GetEnumAttributeAtIndex, AttributeRef(Node, unsigned, unsigned)) \
  F(GetCallSiteEnumAttribute, AttributeRef(Node, unsigned, unsigned)) \
  F(GetEnumAttributeValue, std::uint64_t(AttributeRef)) \
  F(GetTypeAttributeValue, TypeRef(AttributeRef)) \
  F(MetadataAsValue, Node(ContextRef, MetadataRef)) \
  F(ValueAsMetadata, MetadataRef(Node)) \
  F(GetMetadataKind, MetadataKind(MetadataRef)) \
  F(IsAMDNode, Node(Node)) \
  F(GetMDString, const char*(Node, unsigned*)) \
  F(GetMDNodeNumOperands, unsigned(Node)) \
  F(GetMDNodeOperands, void(Node, Node*)) \
  F(GlobalCopyAllMetadata, EntriesRef(Node, std::size_t*)) \
  F(ValueMetadataEntriesGetKind, unsigned(EntriesRef, unsigned)) \
  F(ValueMetadataEntriesGetMetadata, MetadataRef(EntriesRef, unsigned)) \
  F(DisposeValueMetadataEntries, void(EntriesRef)) \
  F(GetSubprogram, MetadataRef(Node)) \
  F(InstructionGetDebugLoc, MetadataRef(Node)) \
  F(DILocationGetLine, unsigned(MetadataRef)) \
  F(DILocationGetColumn, unsigned(MetadataRef)) \
  F(DILocationGetScope, MetadataRef(MetadataRef)) \
  F(DILocationGetInlinedAt, MetadataRef(MetadataRef)) \
  F(DIScopeGetFile, MetadataRef(MetadataRef)) \
  F(DIFileGetDirectory, const char*(MetadataRef, unsigned*)) \
  F(DIFileGetFilename, const char*(MetadataRef, unsigned*)) \
  F(DISubprogramGetLine, unsigned(MetadataRef)) \
  F(DIGlobalVariableExpressionGetVariable, MetadataRef(MetadataRef)) \
  F(DIVariableGetFile, MetadataRef(MetadataRef)) \
  F(DIVariableGetLine, unsigned(MetadataRef)) \
  F(DITypeGetSizeInBits, std::uint64_t(MetadataRef)) \
  F(DITypeGetOffsetInBits, std::uint64_t(MetadataRef)) \
  F(DITypeGetFlags, unsigned(MetadataRef))

// Only some versions have these.
#define FENCELINE_NEWER_LLVM_FUNCTIONS(F) \
  F(GetVersion, void(unsigned*, unsigned*, unsigned*)) \
  F(GetSwitchCaseValue, Node(Node, unsigned)) \
  F(GetAtomicSyncScopeID, unsigned(Node)) \
  F(SetIsNewDbgInfoFormat, void(ModuleRef, int)) \
  F(GetFirstDbgRecord, RecordRef(Node)) \
  F(GetNextDbgRecord, RecordRef(RecordRef)) \
  F(DbgRecordGetKind, unsigned(RecordRef)) \
  F(DbgVariableRecordGetValue, Node(RecordRef, unsigned)) \
  F(DbgVariableRecordGetVariable, MetadataRef(RecordRef))
// clang-format on

/// One copy of the library. It stays loaded, since LLVM cannot be unloaded safely.
struct Llvm {
  /// Throws `Error`. Threads may call it at the same time.
  static const Llvm& open(const std::filesystem::path& library);

#define FENCELINE_DECLARE(name, ...) std::add_pointer_t<__VA_ARGS__> name = nullptr;
  FENCELINE_LLVM_FUNCTIONS(FENCELINE_DECLARE)
  FENCELINE_NEWER_LLVM_FUNCTIONS(FENCELINE_DECLARE)
#undef FENCELINE_DECLARE

  /// The major version. One that is too old to say counts as 14.
  unsigned version = 14;
  /// Kinds of attributes.
  unsigned align = 0;
  unsigned byval = 0;
  unsigned noundef = 0;

  [[nodiscard]] std::string_view name_of(Node node) const;
  [[nodiscard]] std::string text_of(Node node) const { return take(PrintValueToString(node)); }
  [[nodiscard]] std::string text_of(TypeRef type) const { return take(PrintTypeToString(type)); }
  /// Frees a message of LLVM's.
  std::string take(char* message) const;
  /// Of an instruction or a constant expression.
  [[nodiscard]] Operation operation_of(Node node) const;
  /// The same pointer, as it was before any casts.
  [[nodiscard]] Node without_casts(Node pointer) const;
  /// Of a constant array, struct or vector that is neither 0 nor undefined.
  [[nodiscard]] Node element_of(Node aggregate, unsigned index) const;
};

/// What a routine does that the machine cannot. The program is refused only if it gets there.
struct Unsupported {
  /// "a computed goto".
  std::string what;
};

}  // namespace fenceline::ir
