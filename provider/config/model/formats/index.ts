export * from "./base64";
export * from "./duration";
export * from "./ip";
export * from "./size";
export * from "./url";
