export { type Adopted, adoptBundle } from "./adopt";
export { asRenderSecrets, clusterEndpointOf, renderOptionsOf, surprisesOf, userDataOf } from "./bootstrap-data";
export { endpointsOf } from "./endpoints";
export {
  type BootstrapPlan,
  firstContract,
  listOwners,
  type OwnerName,
  planBootstrap,
  type Section,
  SECTIONS,
} from "./plan";
export type * from "./types";
