export * from "./base64";
export * from "../../../core/duration";
export * from "./ip";
export * from "./size";
export * from "./url";
