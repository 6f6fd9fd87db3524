import type * as pulumi from "@pulumi/pulumi";
import type { Fields, Shape } from "../../provider/core/shape";
import type { Arguments } from "../../provider/resources/arguments";

/** A public resource or component. */
export interface Entry {
  readonly Class: new (name: string, args: never, opts?: pulumi.ResourceOptions) => pulumi.Resource;
  readonly description: string;
  readonly args: Arguments;
  readonly outputs: Fields;
  /** Its arguments are an inventory and more. */
  readonly takesInventory?: true;
}

/** An argument that takes a resource of the class `name`. With `orText`, that resource's `text` will do too. */
export interface Reference {
  readonly name: string;
  readonly orText?: true;
}

export type CataloguedShape = Shape & { readonly reference?: Reference };

export const referenceTo = (reference: Reference, shape: Shape): CataloguedShape => ({ ...shape, reference });

export const tokenOf = (name: string) => `talos-fleet:index:${name}`;
