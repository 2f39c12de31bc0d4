#ifndef TILEWRIGHT_TT_ATTRIBUTES_TD
#define TILEWRIGHT_TT_ATTRIBUTES_TD

include "dialects/tt/IR/Dialect.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"

// The numbers are part of the text form: generic operations print them.
class TT_Case<string name, int value, string keyword>
    : I32EnumAttrCase<name, value, keyword>;

class TT_Enum<string name, string summary, list<I32EnumAttrCase> cases>
    : I32EnumAttr<name, summary, cases> {
  let cppNamespace = "::tilewright::tt";
}

def TT_CacheModifier : TT_Enum<"CacheModifier", "caching hint", [
  TT_Case<"NONE", 1, "none">, TT_Case<"CA", 2, "ca">, TT_Case<"CG", 3, "cg">,
  TT_Case<"WB", 4, "wb">, TT_Case<"CS", 5, "cs">, TT_Case<"WT", 6, "wt">,
  TT_Case<"CV", 7, "cv">]>;

def TT_EvictionPolicy : TT_Enum<"EvictionPolicy", "eviction hint", [
  TT_Case<"NORMAL", 1, "evict_normal">,
  TT_Case<"EVICT_FIRST", 2, "evict_first">,
  TT_Case<"EVICT_LAST", 3, "evict_last">]>;

defvar TT_CacheHint = DefaultValuedAttr<
    TT_CacheModifier, "::tilewright::tt::CacheModifier::NONE">;
defvar TT_EvictionHint = DefaultValuedAttr<
    TT_EvictionPolicy, "::tilewright::tt::EvictionPolicy::NORMAL">;

def TT_PaddingOption : TT_Enum<"PaddingOption", "value outside the bounds", [
  TT_Case<"PAD_ZERO", 1, "zero">, TT_Case<"PAD_NAN", 2, "nan">]>;

def TT_MemSemantic : TT_Enum<"MemSemantic", "memory ordering", [
  TT_Case<"RELAXED", 1, "relaxed">, TT_Case<"ACQUIRE", 2, "acquire">,
  TT_Case<"RELEASE", 3, "release">, TT_Case<"ACQUIRE_RELEASE", 4, "acq_rel">]>;

def TT_MemSyncScope : TT_Enum<"MemSyncScope", "who sees the ordering", [
  TT_Case<"GPU", 1, "gpu">, TT_Case<"CTA", 2, "cta">,
  TT_Case<"SYSTEM", 3, "sys">]>;

def TT_RMWOp : TT_Enum<"RMWOp", "atomic update", [
  TT_Case<"AND", 1, "and">, TT_Case<"OR", 2, "or">, TT_Case<"XOR", 3, "xor">,
  TT_Case<"ADD", 4, "add">, TT_Case<"FADD", 5, "fadd">,
  TT_Case<"MAX", 6, "max">, TT_Case<"MIN", 7, "min">,
  TT_Case<"UMAX", 8, "umax">, TT_Case<"UMIN", 9, "umin">,
  TT_Case<"XCHG", 10, "exch">]>;

def TT_DescriptorReduceKind : TT_Enum<"DescriptorReduceKind", "block update", [
  TT_Case<"ADD", 1, "add">, TT_Case<"MIN", 2, "min">, TT_Case<"MAX", 3, "max">,
  TT_Case<"AND", 6, "and">, TT_Case<"OR", 7, "or">, TT_Case<"XOR", 8, "xor">]>;

def TT_ProgramIDDim : TT_Enum<"ProgramIDDim", "grid axis", [
  TT_Case<"X", 0, "x">, TT_Case<"Y", 1, "y">, TT_Case<"Z", 2, "z">]>;

def TT_RoundingMode : TT_Enum<"RoundingMode", "rounding of a narrowing", [
  TT_Case<"RTZ", 0, "rtz">, TT_Case<"RTNE", 1, "rtne">]>;

def TT_PropagateNan : TT_Enum<"PropagateNan", "whether NaN wins", [
  TT_Case<"NONE", 0, "none">, TT_Case<"ALL", 65535, "all">]>;

def TT_InputPrecision : TT_Enum<"InputPrecision", "least precision allowed", [
  TT_Case<"TF32", 0, "tf32">, TT_Case<"TF32x3", 1, "tf32x3">,
  TT_Case<"IEEE", 2, "ieee">, TT_Case<"BF16x3", 3, "bf16x3">,
  TT_Case<"BF16x6", 4, "bf16x6">]>;

def TT_ScaleDotElemType : TT_Enum<"ScaleDotElemType", "microscaling format", [
  TT_Case<"E4M3", 0, "e4m3">, TT_Case<"E5M2", 1, "e5m2">,
  TT_Case<"E2M3", 2, "e2m3">, TT_Case<"E3M2", 3, "e3m2">,
  TT_Case<"E2M1", 4, "e2m1">, TT_Case<"BF16", 5, "bf16">,
  TT_Case<"FP16", 6, "fp16">]>;

def TT_CachePolicyAttr : AttrDef<TT_Dialect, "CachePolicy"> {
  let mnemonic = "cache_policy";
  let summary = "Both cache hints of an access, as newer Triton writes them";
  let parameters = (ins EnumParameter<TT_CacheModifier>:$cache_modifier,
                        EnumParameter<TT_EvictionPolicy>:$eviction_policy);
  let assemblyFormat = "`<` struct(params) `>`";
}

#endif
