import { ConfigError, type ProblemFields } from "../core/problem";
import { hasUnknown } from "../core/unknown";

/** The changes that can break a running cluster. Each is refused unless `allowChanges` names it. */
export const GUARDED_CHANGES = [
  "podSubnets",
  "serviceSubnets",
  "dnsDomain",
  "clusterEndpoint",
  "certificateAuthorities",
  "encryptionKeys",
  "nodeName",
  "volumeEncryption",
  "secureBoot",
  "extensions",
  "downgrade",
  "takeOver",
  "etcdMembers",
] as const;

export type GuardedChange = (typeof GUARDED_CHANGES)[number];

export interface Objection {
  readonly change: GuardedChange;
  /** What changes, and what that breaks. */
  readonly message: string;
  /** The way on for someone who did not mean it. */
  readonly otherwise?: string;
}

/** A list that the preview does not know yet allows everything for now. */
export function isAllowed(change: GuardedChange, allowed: readonly GuardedChange[]): boolean {
  return hasUnknown(allowed) || allowed.includes(change);
}

/** Throws the objections that `allowed` does not name, each with the line to add. */
export function refuseUnlessAllowed(objections: readonly Objection[], allowed: readonly GuardedChange[]): void {
  const standing = objections.filter(({ change }) => !isAllowed(change, allowed));
  if (standing.length === 0) return;
  const names = [...new Set([...allowed, ...standing.map(({ change }) => change)])];
  const line = `if you mean it, add allowChanges: [${names.map((name) => `"${name}"`).join(", ")}]`;
  throw new ConfigError(
    standing.map(({ message, otherwise }): ProblemFields => ({
      message,
      fix: otherwise ? `${otherwise}; ${line}` : line,
    })),
  );
}
