export { type Extension, ImageFactory, ImageFactoryError, type Overlay, withoutLogin } from "./client";
export { provideSchematic, type SchematicRequest } from "./provide";
