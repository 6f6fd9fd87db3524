// COSI's State service, which is what `talosctl get` calls.
import { once } from "node:events";
import { Readable } from "node:stream";
import { stringify } from "yaml";
import { type ResourceName, RESOURCES } from "../../clients/talos/resources";
import { toTime } from "../../clients/talos/wire";
import { inSnakeCase } from "../machine/disks";
import type { Machine } from "../machine/machine";
import { Refusal } from "../refusal";
import { type Caller, type Handlers, READER } from "./handler";
import { define, INSTANCES, typesOf } from "./resources";

interface Query {
  readonly namespace: string;
  readonly type: string;
}

function toYaml(name: ResourceName, spec: unknown, { release }: Machine): string {
  if (name === "MachineConfig" && !release.quotesConfigYaml) return spec as string;
  // Talos names a disk's fields in snake case, and leaves out the empty ones.
  const isSet = ([key, value]: [string, unknown]) => String(value) !== "" && (value !== false || key !== "rotational");
  const shown = name === "Disk" ? Object.fromEntries(Object.entries(inSnakeCase(spec as object)).filter(isSet)) : spec;
  return stringify(shown, { lineWidth: 0, aliasDuplicateObjects: false });
}

function envelope({ namespace, type }: Query, id: string, machine: Machine) {
  const time = toTime(machine.boot!.started);
  const quoted = type === RESOURCES.MachineConfig.type && machine.release.quotesConfigYaml;
  const annotations: Record<string, string> = quoted ? { "talos.dev/yaml-spec": "1" } : {};
  return { namespace, type, id, version: "1", phase: "running", created: time, updated: time, annotations };
}

function toWire<Name extends ResourceName>(name: Name, machine: Machine) {
  const instances = Object.entries(INSTANCES[name](machine)).sort(([a], [b]) => (a < b ? -1 : 1));
  return instances.flatMap(([id, spec]) => {
    if (spec === undefined) return [];
    const metadata = envelope(RESOURCES[name], id, machine);
    return { metadata, spec: { protoSpec: RESOURCES[name].encode(spec), yamlSpec: toYaml(name, spec, machine) } };
  });
}

function list({ namespace, type }: Query, { machine, roles }: Caller) {
  const names = typesOf(machine);
  const name = names.find((each) => RESOURCES[each].type.toLowerCase() === type.toLowerCase());
  if (!name) throw new Refusal("PERMISSION_DENIED", `resource type "${type}" is not supported`);
  if (define(name, machine).sensitivity === "SENSITIVE" && !roles.includes("os:admin")) {
    throw new Refusal("PERMISSION_DENIED", "not authorized");
  }
  if (!names.some((each) => RESOURCES[each].namespace === namespace)) {
    throw new Refusal("PERMISSION_DENIED", `namespace "${namespace}" is not supported`);
  }
  return RESOURCES[name].namespace === namespace ? toWire(name, machine) : [];
}

type Resource = ReturnType<typeof list>[number];

/** Brings `known` up to date with `now`, and counts each resource's version up with its changes. */
function* changes(known: Map<string, Resource>, now: Resource[]) {
  for (const [id, resource] of known) {
    if (now.some(({ metadata }) => metadata.id === id)) continue;
    known.delete(id);
    yield { eventType: "DESTROYED" as const, resource };
  }
  for (const resource of now) {
    const old = known.get(resource.metadata.id);
    if (old?.spec.protoSpec.equals(resource.spec.protoSpec)) continue;
    resource.metadata.version = String(Number(old?.metadata.version ?? 0) + 1);
    known.set(resource.metadata.id, resource);
    yield { eventType: old ? ("UPDATED" as const) : ("CREATED" as const), resource };
  }
}

export const stateCalls: Handlers<"GetResource" | "ListResources" | "WatchResources"> = {
  GetResource: {
    roles: READER,
    inMaintenance: true,
    run(request, caller) {
      const resource = list(request, caller).find(({ metadata }) => metadata.id === request.id);
      if (resource) return { resource };
      const { type, namespace, id } = request;
      throw new Refusal("NOT_FOUND", `resource ${type}(${namespace}/${id}@undefined) doesn't exist`);
    },
  },
  ListResources: {
    roles: READER,
    inMaintenance: true,
    run: (request, caller) => Readable.from(list(request, caller).map((resource) => ({ resource }))),
  },
  WatchResources: {
    roles: READER,
    inMaintenance: true,
    endless: true,
    async *run(request, caller) {
      const { machine, signal } = caller;
      const { id, options, apiVersion } = request;
      const known = new Map<string, Resource>();
      const look = () => [
        ...changes(
          known,
          list(request, caller).filter(({ metadata }) => metadata.id === (id ?? metadata.id)),
        ),
      ];
      const tombstone = { metadata: { ...envelope(request, id ?? "", machine), version: "undefined" }, spec: {} };
      const present = look();
      yield { event: [] };
      if (id !== undefined) {
        yield { event: present.length > 0 ? present : [{ eventType: "DESTROYED", resource: tombstone }] };
      } else if (options?.bootstrapContents) {
        for (const event of present) yield { event: [event] };
        if (apiVersion >= 1) yield { event: [{ eventType: "BOOTSTRAPPED", resource: tombstone }] };
      }
      for (;;) {
        signal.throwIfAborted();
        const events = look();
        for (const event of events) yield { event: [event] };
        if (events.length === 0) await once(machine.boot!.feed, "change", { signal });
      }
    },
  },
};
