import { parseUrl } from "../../model/formats";
import type { Context } from "../context";
import { type Field, forEachRepeat } from "../field";
import { isSize } from "../syntax";

const MOUNT_KINDS = ["userVolume", "tmpfs", "hostPath"];
const MOUNT_OPTIONS = ["ro", "rw", "noexec", "nosuid", "nodev", "noatime", "rbind", "rshared"];

/** As go-containerregistry reads it: a first part that looks like a host is the registry, whatever follows. */
function isImage(text: string): boolean {
  const [, registry = "", rest = ""] = /^(?:(localhost|[^/]*[.:][^/]*)\/)?([^]*)$/.exec(text)!;
  const isAuthority = registry === "" || (!registry.includes("%") && parseUrl(`//${registry}`)?.host === registry);
  return isAuthority && /^[a-z\d_./-]{2,255}(:[\w.-]{1,128})?(@sha256:[\da-f]{64})?$/.test(rest);
}

export function checkContainer(container: Field): void {
  const isName = (text: string) => /^[a-z\d-]{1,63}$/.test(text);
  container.get("name").expect(isName, "a valid container name", "use 1 to 63 lower-case letters, digits and hyphens");
  checkImage(container.get("image"));
  for (const variable of container.get("environment").items) {
    if (variable.text?.includes("=") === false) variable.error("has no '='", "write it as NAME=value");
  }
  forEachRepeat(container.get("mounts").items.flatMap(checkMount), (repeat, first) =>
    repeat.error(`two mounts have the destination ${repeat.quoted}`, "keep one of them", first),
  );
  checkSecurity(container.get("security"));
  checkLimits(container.get("resources", "limits"));
  container.get("network", "mode").expectOneOf(["", "none", "host"]);
  for (const id of ["uid", "gid"]) container.get("runAs", id).expectBetween(0, Infinity);
  container.get("dependsOn", "paths").items.forEach(checkAbsolute);
  for (const condition of container.get("dependsOn", "networks").items) {
    condition.expectOneOf(["addresses", "connectivity", "hostname", "etcfiles"]);
  }
}

function checkImage(image: Field): void {
  if (image.text === undefined) return;
  if (!isImage(image.text)) {
    image.error(
      `${image.quoted} is not an image reference`,
      "write it as REGISTRY/name:tag, with two or more characters of name, in lower case",
    );
  } else if (!image.text.includes("@")) {
    image.warn("the image has no digest, so it may change when the container restarts", "add @sha256:DIGEST");
  }
}

function checkAbsolute(path: Field): void {
  path.expect((text) => text.startsWith("/"), "an absolute path", "start it with /");
}

/** Returns the mount's destination, if it has one. */
function checkMount(mount: Field): Field[] {
  const kinds = MOUNT_KINDS.map((kind) => mount.get(kind));
  const [source, second] = kinds.filter((kind) => kind.present);
  if (second || kinds.every((kind) => kind.absent)) {
    mount.error("a mount needs exactly one source", `set one of ${MOUNT_KINDS.join(", ")}`);
  }
  if (second || !source) return [];

  if (source.key === "userVolume") source.get("name").require("the name of a UserVolumeConfig");
  if (source.key === "hostPath") checkAbsolute(source.get("source"));
  const [destination, options] = [source.get("destination"), source.get("options")];
  checkAbsolute(destination);
  for (const option of options.items) option.expectOneOf(MOUNT_OPTIONS);
  if (["ro", "rw"].every((access) => options.items.some((option) => option.is(access)))) {
    options.error("ro and rw cannot both be set", "keep one of them");
  }
  return destination.filled ? [destination] : [];
}

function checkSecurity(security: Field): void {
  security.get("profile").expectOneOf(["", "restricted", "privileged"]);
  const [added, dropped] = [security.get("capabilities", "add").items, security.get("capabilities", "drop").items];
  const isCapability = (name: string) => /^(?!CAP_)[A-Z_]+$/.test(name);
  for (const capability of [...added, ...dropped]) {
    capability.expect(isCapability, "a capability", "write it in capitals and without CAP_, as in NET_ADMIN");
  }
  for (const capability of added) {
    const twin = dropped.find(({ text }) => text && capability.is(text));
    if (capability.is("ALL")) capability.error("ALL cannot be added", "set profile: privileged");
    else if (twin) capability.error(`${capability.quoted} is both added and dropped`, "keep one of them", twin);
  }
}

function checkLimits(limits: Field): void {
  const [cpu, memory] = [limits.get("cpu"), limits.get("memory")];
  const isMillicores = (text: string) => /^0*[1-9]\d{0,18}m$/.test(text);
  if (cpu.filled) cpu.expect(isMillicores, "a number of millicores", "write it as in 1500m");
  if (memory.filled) memory.expect(isSize, "a size", "write it as in 512MiB");
}

/** Each container that another waits for must exist, and must be able to start. */
export function checkContainerOrder(context: Context): void {
  const containers = context.all("ContainerConfig");
  const needs = new Map(containers.map((each) => [each.get("name").text, each.get("dependsOn", "containers").items]));
  const areNamesKnown = context.isComplete && !needs.has(undefined);
  for (const container of containers) {
    const name = container.get("name").text;
    for (const need of container.get("dependsOn", "containers").items) {
      if (need.text === undefined) continue;
      if (need.text === "" || (areNamesKnown && !needs.has(need.text))) {
        need.error(`no container is named ${need.quoted}`, "name another ContainerConfig, or remove the entry");
      } else if (name !== undefined && waitsFor(need.text, name, needs)) {
        need.error(`${need.quoted} waits for this container in turn, so it never starts`, "break the cycle");
      }
    }
  }
}

function waitsFor(start: string, goal: string, needs: Map<string | undefined, Field[]>): boolean {
  const reached = new Set([start]);
  for (const name of reached) for (const { text } of needs.get(name) ?? []) if (text !== undefined) reached.add(text);
  return reached.has(goal);
}
