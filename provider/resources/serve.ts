// Fits a Lifecycle to the calls of a Pulumi provider.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { printable } from "../config/diff";
import { ConfigError, messageOf } from "../core/problem";
import { hasUnknown, isUnknown, UNKNOWN } from "../core/unknown";
import type { Session } from "../operations/session";
import { type Plan, planOf } from "../plan/plan";
import { type Lifecycle, PartialFailure, type Run } from "./lifecycle";

export type Properties = Record<string, unknown>;

export interface ResourceProvider {
  check(olds: Properties, news: Properties): Promise<{ inputs?: Properties; failures?: Failure[] }>;
  /** Without `changes`, the engine compares the inputs itself, and can then show just those that differ. */
  diff(id: string, olds: Properties, news: Properties): Promise<{ changes?: boolean }>;
  create(news: Properties): Promise<{ id: string; outs: Properties }>;
  update(id: string, olds: Properties, news: Properties): Promise<{ outs: Properties }>;
  read(id: string, stored: Properties): Promise<{ id: string; props: Properties; inputs?: Properties }>;
  delete(id: string, stored: Properties): Promise<void>;
}

interface Failure {
  property: string;
  reason: string;
}

/** What `check` keeps for the later calls about the same resource. */
interface Remembered<Transient> {
  readonly transient: Transient;
  readonly plan: Plan;
  readonly isPreview: boolean;
  readonly inputsDiffer: boolean;
}

const IGNORED = "ignoreChanges must not cover the input `run`, in which the program tells the provider what to do";

/** With `isOffline`, `check` contacts nothing. */
export function serve<Inputs, Outputs, Transient>(
  lifecycle: Lifecycle<Inputs, Outputs, Transient>,
  session: Session,
  { isOffline = false } = {},
): ResourceProvider {
  // The engine hands the later calls the inputs that `check` returned. It neither shows nor plans a key with `__`.
  const remembered = new Map<unknown, Remembered<Transient>>();
  const warn = ({ warnings }: Plan) =>
    warnings.forEach(({ node, message }) => session.environment.say(printable(`warning: ${node} ${message}`)));

  async function apply(id: string, olds: Properties | undefined, news: Properties) {
    try {
      const { transient, plan } = remembered.get(news.__key) ?? {};
      if (!plan) throw new Error("the engine changed this resource's inputs after checking them");
      if (hasUnknown([news, transient])) {
        throw new Error("an input is still unknown: with --target, also target the resources that it comes from");
      }
      const context = { session, transient: transient as Transient, plan };
      return { id, outs: toProperties(await lifecycle.apply(olds && own<Outputs>(olds), own(news), context)) };
    } catch (error) {
      session.hasFailure = true;
      if (!(error instanceof PartialFailure)) throw error;
      // These three fields are how a provider says that a resource exists, but did not get ready.
      const properties = { ...toProperties(error.outputs), __provider: news.__provider };
      throw Object.assign(new Error(error.message), { id, properties, reasons: [error.message] });
    }
  }

  return {
    async check(oldInputs, given) {
      if (typeof given.run !== "string") return failure(IGNORED);
      const { key, preview: isPreview, problem, transient, inputs: others } = JSON.parse(given.run) as Run<Transient>;
      if (problem !== undefined) return failure(problem);
      session.hasProgram = true;
      const olds = Object.keys(oldInputs).length > 0 ? own<Inputs>(oldInputs) : undefined;
      const news = own<Inputs>({ ...others, ...given });
      try {
        const checked = await lifecycle.check?.(olds, news, { session, transient, isPreview, isOffline });
        const { plan: whole, isForecast } = checked ?? {};
        // Pods move during a roll, and a saved plan must not fail for that.
        const plan = whole && { ...whole, warnings: whole.warnings.filter(({ kind }) => kind !== "drain") };
        const isUnsure = plan && isPreview && isForecast;
        const saysMore = isPreview && whole?.warnings.length !== plan?.warnings.length;
        const forecast = isUnsure || saysMore ? { __forecast: JSON.stringify(whole) } : {};
        const inputs = forEngine({ ...(checked?.inputs ?? news), plan: isUnsure ? UNKNOWN : plan });
        const { __provider, __key, ...stored } = oldInputs;
        remembered.set(key, {
          transient,
          plan: plan ?? planOf(),
          isPreview,
          inputsDiffer: !isDeepStrictEqual(stored, inputs),
        });
        if (plan && !isPreview) warn(plan);
        return { inputs: { ...inputs, ...forecast, __key: key } };
      } catch (error) {
        if (error instanceof ConfigError) return failure(error.message);
        throw error;
      }
    },
    diff: (_id, olds, news) =>
      tersely("diff", () => {
        const { plan = planOf(), isPreview, inputsDiffer } = remembered.get(news.__key) ?? {};
        const differs = lifecycle.diff?.(own(olds), own(news)) ?? !isDeepStrictEqual(own(olds), own(news));
        if (differs || plan.steps.length > 0) return inputsDiffer ? {} : { changes: true };
        // The program prints a preview's plans, but never sees that of a resource which stays the same.
        if (isPreview) warn(plan);
        return { changes: false };
      }),
    create: (news) => apply(randomUUID(), undefined, news),
    update: apply,
    read: (id, stored) =>
      tersely("refresh", async () => {
        const found = await lifecycle.read?.(own(stored), session);
        return found
          ? { id, props: toProperties(found.outputs), inputs: toProperties(found.inputs) }
          : { id, props: stored };
      }),
    delete: (_id, stored) => tersely("delete", () => lifecycle.delete?.(own(stored), session)),
  };
}

const failure = (reason: string) => ({ failures: [{ property: "", reason }] });

/** The properties that belong to the resource itself. */
function own<T>({ __provider, __key, __forecast, run, plan, ...properties }: Properties): T {
  return properties as T;
}

/** The engine takes no `undefined`. */
function toProperties(value: unknown): Properties {
  return JSON.parse(JSON.stringify(value)) as Properties;
}

/** To the engine, text with an unknown part is known, and a saved plan would hold the update to it. */
function forEngine(inputs: object): Properties {
  const whole = (key: string, value: unknown) => (isUnknown(value) && !key.startsWith("__") ? UNKNOWN : value);
  return JSON.parse(JSON.stringify(inputs, whole)) as Properties;
}

/** Pulumi prints an error from these calls with its stack, and then again under its resource. Once is enough. */
async function tersely<T>(call: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw Object.assign(new Error(messageOf(error)), { toString: () => `a ${call} failed`, stack: "see its resource" });
  }
}
