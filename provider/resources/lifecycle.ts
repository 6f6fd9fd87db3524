import type { Session } from "../operations/session";
import type { Plan } from "../plan/plan";

/**
 * The input `run`, as JSON: what the program tells the provider for this run alone. `check` takes it out of the
 * inputs, so it never reaches the state.
 */
export interface Run<Transient> {
  /** The program's process. It is the first key, so that it can be read without the rest. */
  readonly pid: number;
  /** Tells this resource from all others of its stack. */
  readonly key: string;
  readonly preview: boolean;
  /** Why the program could not work out the inputs. */
  readonly problem?: string;
  readonly transient: Transient;
  /** More inputs, which hold no secret. These are stored. */
  readonly inputs: object;
}

export interface CheckContext<Transient> {
  readonly session: Session;
  readonly transient: Transient;
  readonly isPreview: boolean;
  /** No machine or server may be contacted, as under Pulumi's mocks. */
  readonly isOffline: boolean;
}

export interface ApplyContext<Transient> {
  readonly session: Session;
  readonly transient: Transient;
  /** What `check` planned in this run. */
  readonly plan: Plan;
}

export interface Checked<Inputs> {
  /** Default: the program's. A key that may hold a secret must be one that the program passed as a secret. */
  readonly inputs?: Inputs;
  /** A plan with a step makes the engine update the resource. */
  readonly plan?: Plan;
  /** The update may well plan something else, since it will know more. A preview then gives `plan` as unknown. */
  readonly isForecast?: boolean;
}

/** Thrown by `apply` after it has changed something: the engine stores `outputs`, and updates again in the next run. */
export class PartialFailure extends Error {
  constructor(
    message: string,
    readonly outputs: object,
  ) {
    super(message);
  }
}

/** One kind of resource. Nothing is ever replaced: a change is an update. */
export interface Lifecycle<Inputs, Outputs = Inputs, Transient = undefined> {
  /**
   * Plans, and may read machines for that. It throws a `ConfigError` to refuse, which stops the run before any delete.
   * `olds` are the stored inputs, and are absent for a new resource.
   */
  check?(
    olds: Inputs | undefined,
    news: Inputs,
    context: CheckContext<Transient>,
  ): Checked<Inputs> | Promise<Checked<Inputs>>;
  /** Whether to update although the plan has no step. Default: whether any input differs. */
  diff?(olds: Outputs, news: Inputs): boolean;
  /** Creates the resource, or with `olds` updates it. */
  apply(olds: Outputs | undefined, news: Inputs, context: ApplyContext<Transient>): Outputs | Promise<Outputs>;
  /** Runs without the program. The next `check` gets `inputs` as its `olds`. Default: nothing changes. */
  read?(stored: Outputs, session: Session): Promise<{ inputs: Inputs; outputs: Outputs }>;
  /** Runs without the program. Default: the resource is only forgotten. */
  delete?(stored: Outputs, session: Session): void | Promise<void>;
}
