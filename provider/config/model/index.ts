export { checkTarget, isAvailable, passesUnknown } from "./availability";
export { childType, documentType, KINDS, typeAt } from "./kinds";
export { sensitiveValues, type SensitiveValue } from "./secrecy";
export type { EnumType, ListType, MapType, ScalarType, StructType, Type } from "./types";
export { isZero } from "./zero";
