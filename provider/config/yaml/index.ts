export { emitConfig, emitYaml } from "./emit";
export { nodeFromObject } from "./from-object";
export { isPlainObject } from "../../core/value";
export { loadConfig, readConfig, toDocument, type LoadedConfig } from "./load";
export { nearestSource, nodeAt, textAt, toData, type ListNode, type MapNode, type Node, type ScalarNode } from "./node";
export { readYaml, type YamlDocument } from "./read";
export { DocumentSeries } from "./series";
export { decodeText } from "./text";
