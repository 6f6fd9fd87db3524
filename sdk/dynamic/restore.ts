// From the argument `restoreFrom` to what the provider needs to check the file.
import type * as pulumi from "@pulumi/pulumi";
import { fromBase64 } from "../../provider/config/base64";
import { ConfigError } from "../../provider/core/problem";
import { hasUnknown } from "../../provider/core/unknown";
import type { Restore, SnapshotFile } from "../../provider/plan/recovery";
import { type Given, requireBundle } from "./arguments";

/** A snapshot that takes more than its path to read. */
export interface SnapshotFileArgs {
  /** The snapshot. A relative path starts at the project. */
  readonly file: pulumi.Input<string>;
  /** For an encrypted snapshot: a key file as `age-keygen` writes it. It is read only for a restore. Default: none. */
  readonly identityFile?: pulumi.Input<string>;
  /** In place of `identityFile`: the age secret key itself. It never reaches the state. Default: none. */
  readonly identity?: pulumi.Input<string>;
  /** Accepts a plain copy of etcd's database, as `talosctl cp` makes it, which has no digest. Default: false. */
  readonly skipHashCheck?: pulumi.Input<boolean>;
}

export function restoreOf(given: Given, from: string | SnapshotFile | undefined): Restore | undefined {
  if (from === undefined) return undefined;
  const file = typeof from === "string" ? { file: from } : from;
  if (file.identity !== undefined && file.identityFile !== undefined) {
    throw new ConfigError([{ path: "restoreFrom", message: "takes identity or identityFile, not both" }]);
  }
  if (file.identityFile?.includes("AGE-SECRET-KEY-")) {
    throw new ConfigError([
      { path: "restoreFrom.identityFile", message: "is a key, not a path", fix: "give it as identity" },
    ]);
  }
  const { certs, secrets } = requireBundle(given);
  // The aggregator's CA and the token outlive a rotation, so an older snapshot is still known by them.
  const authorities = [certs.k8s.crt, certs.k8saggregator.crt];
  if (hasUnknown([authorities, secrets.bootstraptoken])) return file;
  const tokenId = secrets.bootstraptoken.split(".")[0]!;
  return { ...file, signs: { authorities: authorities.map((crt) => fromBase64(crt)), tokenId } };
}
