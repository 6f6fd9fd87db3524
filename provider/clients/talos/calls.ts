import type { CallOptions, Connection } from "./connection";
import { isRefusal } from "./error";
import type { ResourceName, Specs } from "./resources";
import { RESOURCES } from "./resources";
import type { ResourceChange } from "./types";
import type { CallName, Reply, Request, Sent } from "./wire";

type Item<Name extends CallName> = Reply<Name> extends { messages: (infer Each)[] } ? Each : never;

/** The shapes of call on which `TalosClient`'s methods are built. */
export abstract class NodeCalls {
  protected constructor(protected readonly connection: Connection) {}

  /**
   * The resources of a type as they are, then `bootstrapped`, then each change. It ends when the loop is left, and
   * fails when the deadline passes or the node goes down.
   */
  async *watch<Name extends ResourceName>(
    name: Name,
    options?: CallOptions,
  ): AsyncGenerator<ResourceChange<Specs[Name]>> {
    const { namespace, type } = RESOURCES[name];
    const request = { namespace, type, options: { bootstrapContents: true }, apiVersion: 1 };
    for await (const reply of this.connection.call("WatchResources", request, options)) {
      for (const { eventType, resource, error = "" } of reply.event) {
        const id = resource?.metadata?.id ?? "";
        if (eventType === "ERRORED") throw this.connection.error("WatchResources", { kind: "cut", reason: error });
        if (eventType === "BOOTSTRAPPED") yield { type: "bootstrapped" };
        if (eventType === "DESTROYED") yield { type: "destroyed", id };
        if (eventType !== "CREATED" && eventType !== "UPDATED") continue;
        const spec = RESOURCES[name].decode(resource?.spec?.protoSpec ?? Buffer.alloc(0));
        yield { type: eventType === "CREATED" ? "created" : "updated", id, spec };
      }
    }
  }

  /** A file of the node, of any size. `timeoutMs` limits each silence. It needs the role `os:admin`. */
  async *readFile(path: string, options?: CallOptions): AsyncGenerator<Buffer> {
    for await (const { bytes } of this.connection.download("Read", { path }, options)) yield bytes;
  }

  protected async readText(path: string, options?: CallOptions): Promise<string> {
    const chunks = await this.all("Read", { path }, options);
    return Buffer.concat(chunks.map((chunk) => chunk.bytes)).toString();
  }

  protected async get<Name extends ResourceName>(name: Name, id: string, options?: CallOptions) {
    const { namespace, type } = RESOURCES[name];
    try {
      const [reply] = await this.all("GetResource", { namespace, type, id }, options);
      return RESOURCES[name].decode(reply?.resource?.spec?.protoSpec ?? this.incomplete("GetResource", "a resource"));
    } catch (error) {
      if (isRefusal(error, "NOT_FOUND")) return undefined;
      throw error;
    }
  }

  protected async list<Name extends ResourceName>(name: Name, options?: CallOptions) {
    const { namespace, type } = RESOURCES[name];
    const replies = await this.all("ListResources", { namespace, type }, options);
    return replies.map(({ resource }) => ({
      id: resource?.metadata?.id ?? "",
      spec: RESOURCES[name].decode(resource?.spec?.protoSpec ?? this.incomplete("ListResources", "a resource")),
    }));
  }

  protected async one<Name extends CallName>(name: Name, request: Sent<Request<Name>>, options?: CallOptions) {
    const [reply] = (await this.all(name, request, options)) as unknown as { messages: Item<Name>[] }[];
    return reply?.messages[0] ?? this.incomplete(name, "a message");
  }

  protected async all<Name extends CallName>(name: Name, request: Sent<Request<Name>>, options?: CallOptions) {
    const replies: Reply<Name>[] = [];
    for await (const reply of this.connection.call(name, request, options)) replies.push(reply);
    return replies;
  }

  protected incomplete(call: CallName, missing: string): never {
    throw this.connection.error(call, { kind: "refused", code: "INTERNAL", reason: `the reply lacks ${missing}` });
  }
}
