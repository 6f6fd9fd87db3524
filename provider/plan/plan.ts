// The input `plan`, which policies and `talos-fleet plan` read. It is public: add to it, and never rename a value.

/** What a step does to a machine or to its cluster. */
export type PlanAction =
  /** Sends a machine in maintenance mode its first config. Talos then installs itself, if it has to. */
  | "configure"
  /** Writes the mark that says whose the machine is. The machine's config does not change. */
  | "claim"
  /** Sends a config on trial, and keeps it if a new connection reaches the machine. */
  | "try"
  | "apply"
  /** Stores a config for the next boot. */
  | "stage"
  | "drain"
  /** Installs another Talos. A `reboot` step follows it. */
  | "upgrade"
  | "reboot"
  /** Waits for the health of a machine whose last change was interrupted, and uncordons it. */
  | "resume"
  | "etcd-bootstrap"
  /** Saves a snapshot of etcd. Several plans of a Cluster may have this step, and it is taken once. */
  | "etcd-backup"
  /** Starts etcd from a snapshot. */
  | "etcd-restore"
  | "etcd-join"
  /** Takes a member out of etcd: by itself if its machine answers, else through a peer. */
  | "etcd-leave"
  | "wipe"
  /** Lets go of a machine, which keeps running as it is. */
  | "forget"
  | "upgrade-kubernetes"
  /** One stage of a CA rotation. Nothing reboots. */
  | "rotate-ca"
  | "apply-manifest"
  | "prune-manifest"
  | "renew-certificate"
  | "run-controllers";

export interface PlanStep {
  readonly action: PlanAction;
  /** The node's name. A step that concerns a whole cluster has the resource's name. */
  readonly node: string;
  /** The rest of a sentence about the node, such as "will reboot for machine.env". */
  readonly description: string;
  /** The machine could not tell whether the step is needed. `up` takes it only if it is. */
  readonly possible?: true;
}

export type PlanWarningKind =
  /** The machine's config or release is not what the program last gave it. */
  | "hand-edit"
  /** A machine in maintenance mode gets the cluster's secrets, and no fingerprint proves which machine it is. */
  | "unverified"
  | "silent"
  /** A machine that was configured is in maintenance mode. */
  | "lost"
  /** A change takes effect only at the machine's next boot, or when its installer next runs. */
  | "pending"
  /** The node is locked. The message says what it owes. */
  | "locked"
  /** What a drain destroys. Pods move, so only the preview's output has this kind, and the input `plan` does not. */
  | "drain"
  | "other";

export interface PlanWarning {
  readonly kind: PlanWarningKind;
  readonly node: string;
  /** The rest of a sentence about the node. */
  readonly message: string;
}

/** What `pulumi up` will do for one resource. It holds no secret, and no address. */
export interface Plan {
  /** One entry for each field of the config that changes, as the preview prints it. */
  readonly changes: readonly string[];
  /** In the order in which they are taken. */
  readonly steps: readonly PlanStep[];
  readonly warnings: readonly PlanWarning[];
}

export function planOf({ changes = [], steps = [], warnings = [] }: Partial<Plan> = {}): Plan {
  return { changes, steps, warnings };
}

/** `verb` completes "will" or "may". */
export function stepOf(action: PlanAction, node: string, verb: string, possible = false): PlanStep {
  return { action, node, description: `${possible ? "may" : "will"} ${verb}`, ...(possible && { possible }) };
}

export function asPossible<Step extends PlanStep>(step: Step): Step {
  return { ...step, description: step.description.replace(/^will/, "may"), possible: true };
}

export const hasStep = (steps: readonly PlanStep[], ...actions: PlanAction[]) =>
  steps.some(({ action }) => actions.includes(action));

/** With these we only wait for a machine or write its mark, so no plan has to announce them. */
const HARMLESS: readonly PlanAction[] = ["claim", "resume", "forget", "etcd-join"];

/** Throws unless the plan that was shown has each of the steps that are now due. */
export function refuseUnplanned(due: readonly PlanStep[], shown: Plan): void {
  const isShown = ({ action, node }: PlanStep) =>
    HARMLESS.includes(action) || shown.steps.some((step) => step.action === action && step.node === node);
  const unplanned = due.find((step) => !isShown(step));
  if (!unplanned) return;
  throw new Error(
    `${unplanned.node} was left alone: it is not as it was when this run was planned, and now needs a step ` +
      `that the plan lacks (${unplanned.action}). Fix: run \`pulumi up\` again, for a new plan`,
  );
}
