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
