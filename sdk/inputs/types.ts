import type * as pulumi from "@pulumi/pulumi";

/** `T`, with an Output or a promise allowed in place of any value at any depth. */
export type DeepInput<T> = Deep<T> | pulumi.OutputInstance<T> | Promise<T>;

type Deep<T> = T extends string | number | bigint | boolean | null | undefined | Uint8Array
  ? T
  : T extends readonly (infer Item)[]
    ? readonly DeepInput<Item>[]
    : T extends object
      ? InputsOf<T>
      : T;

/** The fields of `T`, each a `DeepInput`. `kind` stays a literal, since it picks a document's type. */
export type InputsOf<T> = { readonly [Key in keyof T]: Key extends "kind" ? T[Key] : DeepInput<T[Key]> };

/** A Go duration such as `"90s"`, `"10m"` or `"8760h"`, whole days such as `"30d"`, or a number of seconds. */
export type Duration = string | number;

/** `host` or `host:port`, or that with a control plane to reach it through. */
export type NodeAddress =
  | string
  | {
      /** The machine, as `host` or `host:port`. */
      readonly node: string;
      /** A control plane that forwards to it. Default: the machine is dialled directly. */
      readonly endpoint?: string;
    };
