/** What a preview prints under a resource. It holds no secret. */
export interface Report {
  /** One entry for each changed field. */
  readonly changes?: readonly string[];
  /** What `up` will do, each as the rest of a sentence about the resource: "will reboot for machine.env". */
  readonly notes?: readonly string[];
  readonly warnings?: readonly string[];
  /** Nothing was there before, so all of the config is new. */
  readonly isNew?: boolean;
  readonly reboots?: boolean;
  readonly upgrades?: boolean;
}

/**
 * The input `run`, as JSON: what the program tells the provider for this run alone. `check` takes it out of the
 * inputs, so it never reaches the state.
 */
export interface Run<Transient> {
  readonly preview: boolean;
  /** Why the program could not work out the inputs. */
  readonly problem?: string;
  readonly transient: Transient;
  /** More inputs, which hold no secret. These are stored. */
  readonly inputs: object;
}

export interface Checked<Inputs> {
  /** Default: the program's. A key that may hold a secret must be one that the program passed as a secret. */
  readonly inputs?: Inputs;
  readonly report?: Report;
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

/** One kind of resource. Nothing is ever replaced: a change is an update. `check` and `diff` contact no machine. */
export interface Lifecycle<Inputs, Outputs = Inputs, Transient = undefined> {
  /** Throws a `ConfigError` to fail the preview. `olds` is absent for a new resource. */
  check?(olds: Inputs | undefined, news: Inputs, transient: Transient): Checked<Inputs> | Promise<Checked<Inputs>>;
  /** Whether to update. `declared` is false when a refresh asks. Default: whether any input differs. */
  diff?(olds: Outputs, news: Inputs, declared: boolean): boolean;
  /** Creates the resource, or with `olds` updates it. */
  apply(olds: Outputs | undefined, news: Inputs, transient: Transient): Outputs | Promise<Outputs>;
  /** Runs without the program. The next `check` gets `inputs` as its `olds`. Default: nothing changes. */
  read?(stored: Outputs): Promise<{ inputs: Inputs; outputs: Outputs }>;
  /** Runs without the program. Default: the resource is only forgotten. */
  delete?(stored: Outputs): Promise<void>;
}
