// Fits a Lifecycle to the calls of Pulumi's dynamic provider.
import { createHash, randomUUID } from "node:crypto";
import { ConfigError, messageOf } from "../core/problem";
import { hasUnknown } from "../core/unknown";
import { type Lifecycle, PartialFailure, type Run } from "./lifecycle";

type Properties = Record<string, unknown>;

export interface DynamicProvider {
  check(olds: Properties, news: Properties): Promise<{ inputs?: Properties; failures?: Failure[] }>;
  diff(id: string, olds: Properties, news: Properties): Promise<{ changes: boolean }>;
  create(news: Properties): Promise<{ id: string; outs: Properties }>;
  update(id: string, olds: Properties, news: Properties): Promise<{ outs: Properties }>;
  read(id: string, stored: Properties): Promise<{ id: string; props: Properties; inputs?: Properties }>;
  delete(id: string, stored: Properties): Promise<void>;
}

interface Failure {
  property: string;
  reason: string;
}

export function serve<Inputs, Outputs, Transient>(lifecycle: Lifecycle<Inputs, Outputs, Transient>): DynamicProvider {
  // One process serves a whole run, and the engine hands `create` and `update` the inputs that `check` returned.
  const transients = new Map<string, Transient>();

  async function apply(id: string, olds: Properties | undefined, news: Properties) {
    const key = fingerprint(news);
    if (!transients.has(key)) throw new Error("the engine changed this resource's inputs after checking them");
    if (hasUnknown([news, transients.get(key)])) {
      throw new Error("an input is still unknown: with --target, also target the resources that it comes from");
    }
    try {
      const transient = transients.get(key) as Transient;
      return { id, outs: toProperties(await lifecycle.apply(olds && own<Outputs>(olds), own(news), transient)) };
    } catch (error) {
      if (!(error instanceof PartialFailure)) throw error;
      // These three fields are how a dynamic provider says that a resource exists, but did not get ready.
      const properties = { ...toProperties(error.outputs), __provider: news.__provider };
      throw Object.assign(new Error(error.message), { id, properties, reasons: [error.message] });
    }
  }

  return {
    async check(olds, given) {
      const { preview, problem, transient, inputs: others } = JSON.parse(given.run as string) as Run<Transient>;
      const news = { ...others, ...given };
      if (problem !== undefined) return failure(problem);
      try {
        const checked = await lifecycle.check?.(
          "__provider" in olds ? own<Inputs>(olds) : undefined,
          own(news),
          transient,
        );
        const inputs = toProperties(checked?.inputs ?? own(news));
        transients.set(fingerprint(inputs), transient);
        // In a preview the engine gives these inputs to the program as outputs, and the program prints the report.
        return { inputs: preview && checked?.report ? { ...inputs, report: JSON.stringify(checked.report) } : inputs };
      } catch (error) {
        if (error instanceof ConfigError) return failure(error.message);
        throw error;
      }
    },
    diff: (_id, olds, news) =>
      withoutStack(() => {
        const declared = transients.has(fingerprint(news));
        return { changes: lifecycle.diff?.(own(olds), own(news), declared) ?? fingerprint(olds) !== fingerprint(news) };
      }),
    create: (news) => apply(randomUUID(), undefined, news),
    update: apply,
    read: (id, stored) =>
      withoutStack(async () => {
        const found = await lifecycle.read?.(own(stored));
        return found
          ? { id, props: toProperties(found.outputs), inputs: toProperties(found.inputs) }
          : { id, props: stored };
      }),
    delete: (_id, stored) => withoutStack(() => lifecycle.delete?.(own(stored))),
  };
}

const failure = (reason: string) => ({ failures: [{ property: "", reason }] });

/** The properties that belong to the resource itself. */
function own<T>({ __provider, run, report, ...properties }: Properties): T {
  return properties as T;
}

/** The engine takes no `undefined`. */
function toProperties(value: unknown): Properties {
  return JSON.parse(JSON.stringify(value)) as Properties;
}

function fingerprint(properties: Properties): string {
  const sorted = (_key: string, value: unknown) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return createHash("sha256")
    .update(JSON.stringify(own(properties), sorted))
    .digest("base64");
}

/** Pulumi prints the stack of an error from these calls, which buries the message. */
async function withoutStack<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw Object.assign(new Error(messageOf(error)), { stack: "" });
  }
}
