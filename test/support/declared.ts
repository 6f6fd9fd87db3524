import * as pulumi from "@pulumi/pulumi";
import { mockTalosResource } from "../../sdk/testing";

/** What the engine sends for a value that is marked secret. */
const SECRET_SIGNATURE = "4dabf18193072939515e22adb298388d";

function revealed(value) {
  if (Array.isArray(value)) return value.map(revealed);
  if (typeof value !== "object" || value === null) return value;
  if (SECRET_SIGNATURE in value) return revealed(value.value);
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, revealed(child)]));
}

/**
 * Runs `program` under Pulumi's mocks. Returns its result with Outputs resolved, every resource that it declared,
 * and the Kubernetes objects among them as the API server takes them. `outputsOf` plays the other providers.
 */
export async function declaredBy(program, { preview = false, outputsOf = ({ inputs }) => inputs } = {}) {
  const resources = [];
  const newResource = (resource) => {
    resources.push(resource);
    return mockTalosResource(resource) ?? { id: `${resource.name}-id`, state: outputsOf(resource) };
  };
  await pulumi.runtime.setMocks({ newResource, call: ({ inputs }) => inputs }, "project", "stack", preview);
  const result = await pulumi.output(await program()).promise();
  await pulumi.runtime.waitForRPCs();
  const objects = resources.filter(({ type }) => type.startsWith("kubernetes:")).map(({ inputs }) => revealed(inputs));
  return { result, resources, objects };
}
