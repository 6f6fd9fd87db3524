import { createHash } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import { text as readText } from "node:stream/consumers";
import { onTestFinished } from "vitest";

const extension = (name) => ({
  name: `siderolabs/${name}`,
  ref: `${name}:1`,
  digest: "d",
  author: "a",
  description: "",
});
const EXTENSIONS = ["iscsi-tools", "util-linux-tools", "i915", "gvisor"].map(extension);
const OVERLAYS = ["rpi_generic", "rock64"].map((name) => ({ name, image: "siderolabs/sbc", ref: "r", digest: "d" }));

/**
 * A stand-in for an Image Factory that was set up anew, on loopback. It has Talos 1.12 to 1.14, and 1.14 lacks gvisor.
 * `users` maps each Authorization header that it accepts to a user. `failures` are the statuses of its next answers.
 */
export async function startFactory({ users } = {}) {
  const [posted, failures, schematics] = [[], [], new Map()];
  function answer({ method, url, headers }, body) {
    if (failures.length > 0) return [failures.shift(), `cannot take ${body}`];
    if (url === "/versions") return [200, ["v1.12.10", "v1.13.0", "v1.13.0-rc.1", "v1.12.6", "v1.13.0-alpha.2"]];
    const [, minor, kind] = /^\/version\/v1\.(1[234])\.[\w.-]+\/(extensions|overlays)\/official$/.exec(url) ?? [];
    if (kind) return [200, kind === "overlays" ? OVERLAYS : EXTENSIONS.slice(0, minor === "14" ? -1 : undefined)];

    const user = users?.[headers.authorization];
    if (users && !user) return [401, "unauthorized"];
    if (method === "GET") return schematics.has(url) ? [200, schematics.get(url)] : [404, "not found"];
    if (user && /^owner:/.test(body) && !body.startsWith(`owner: ${user}\n`)) return [403, "another owner"];
    const schematic = user && !/^owner:/.test(body) ? `owner: ${user}\n${body}` : body;
    const id = createHash("sha256").update(schematic).digest("hex");
    posted.push({ url, body });
    schematics.set(`/schematics/${id}`, schematic);
    return [201, { id, schematic }];
  }
  const server = http.createServer(async (request, response) => {
    const [status, body] = answer(request, await readText(request));
    if (status === "cut") return request.socket.destroy();
    response.writeHead(status).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { posted, failures, imageFactory: `http://127.0.0.1:${server.address().port}` };
}
