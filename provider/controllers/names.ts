import { suggestKey } from "../core/shape";

/** Upstream's short name for each controller, and its long one. */
const LONG_NAMES = {
  "cloud-node": "cloud-node-controller",
  "node-ipam": "node-ipam-controller",
  "node-csr-approval": "certificatesigningrequest-approving-controller",
  "cloud-node-lifecycle": "cloud-node-lifecycle-controller",
} as const;

export type ControllerName = keyof typeof LONG_NAMES;

/** In the order in which one controller's work enables the next's. */
const CONTROLLERS = Object.keys(LONG_NAMES) as ControllerName[];
const DEFAULTS: ControllerName[] = ["cloud-node", "cloud-node-lifecycle"];
const IDLE = ["route", "node-route-controller", "service", "service-lb-controller"];

const BY_NAME = new Map<string, ControllerName>([
  ...CONTROLLERS.flatMap((name) => [[name, name] as const, [LONG_NAMES[name], name] as const]),
  ["nodeipam", "node-ipam"],
]);

/** Upstream's command line does not take `node-ipam`. */
export const upstreamName = (name: ControllerName): string => (name === "node-ipam" ? LONG_NAMES[name] : name);

/** Reads a list as upstream's `--controllers` does: `*` stands for the defaults, and `-name` turns one off. */
export function chooseControllers(
  list: readonly string[],
  report: (message: string, fix?: string) => void,
): ControllerName[] {
  const wishes = new Map<ControllerName, boolean>();
  let isValid = true;
  for (const item of list.filter((each) => each !== "*")) {
    const wanted = !item.startsWith("-");
    const written = wanted ? item : item.slice(1);
    const name = BY_NAME.get(written);
    if (name) {
      wishes.set(name, wishes.get(name) ?? wanted);
    } else if (!IDLE.includes(written)) {
      isValid = false;
      report(`there is no controller "${written}"`, suggestKey(written, [...BY_NAME.keys()]));
    } else if (wanted) {
      isValid = false;
      const message = `"${written}" is not supported: upstream's route and service controllers do nothing on Talos`;
      report(message, "leave it out; routes are a CNI's job, and load balancers that of MetalLB or the like");
    }
  }
  const chosen = CONTROLLERS.filter((name) => wishes.get(name) ?? (list.includes("*") && DEFAULTS.includes(name)));
  if (isValid && chosen.length === 0) report("chooses no controller", `name some of ${CONTROLLERS.join(", ")}`);
  return chosen;
}
