export type { Extension, Overlay } from "../../provider/clients/image-factory";
export {
  getExtensions,
  type GetExtensionsArgs,
  getExtensionsOutput,
  type GetExtensionsResult,
  getImageUrls,
  type GetImageUrlsArgs,
  getImageUrlsOutput,
  type GetImageUrlsResult,
  getOverlays,
  type GetOverlaysArgs,
  getOverlaysOutput,
  type GetOverlaysResult,
  getTalosVersions,
  type GetTalosVersionsArgs,
  getTalosVersionsOutput,
  type GetTalosVersionsResult,
  type ImageFactoryArgs,
} from "./image-factory";
export type { LookupOutputOptions } from "./lookup";
export {
  getDisks,
  type GetDisksArgs,
  getDisksOutput,
  type GetDisksOutputArgs,
  type GetDisksResult,
  getHealth,
  type GetHealthArgs,
  getHealthOutput,
  type GetHealthOutputArgs,
  type GetHealthResult,
} from "./machines";
export type { MachineDisk } from "../../provider/operations/hardware";
