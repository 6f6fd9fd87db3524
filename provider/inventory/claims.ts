import { TALOS_API_PORT, tryParseAddress } from "../config/api-address";
import { documentKind, V1ALPHA1, type Config } from "../config/document";
import { isList, valueAt } from "../core/value";
import type { Path } from "../core/problem";
import { canonicalAddress, withoutPrefix } from "../config/recipes/addresses";
import { isUnknown } from "../core/unknown";
import { Findings } from "./findings";
import { HOSTNAME, INTERFACES } from "./shorthands";
import { find, itemsOf, leaf, toTree, toValue, valueIn, type Tree } from "./tree";

/** Loopback and link-local addresses, which every machine has for itself. */
const LOCAL = /^(127\.|169\.254\.|::1$|fe[89ab].:)/;

/** The hostnames and addresses that nodes have taken. No two nodes may take the same one. */
export class Claims {
  private readonly owners = new Map<string, { node: string; isVip: boolean }>();

  constructor(private readonly findings: Findings) {}

  settings(node: string, settings: Tree): void {
    const hostname = find(settings, HOSTNAME);
    if (hostname) this.hostname(node, toValue(hostname), hostname.at);
    for (const link of itemsOf(find(settings, INTERFACES))) {
      // Dummy and loopback links carry anycast addresses, which nodes share on purpose.
      if (valueIn(link, ["dummy"]) === true || valueIn(link, ["interface"]) === "lo") continue;
      for (const part of [link, ...itemsOf(find(link, ["vlans"]))]) {
        this.addresses(node, find(part, ["addresses"]) ?? find(part, ["cidr"]), false);
        this.addresses(node, find(part, ["vip", "ip"]), true);
      }
    }
  }

  /** What a rendered config takes, which includes what patches and `data` set. */
  config(node: string, config: Config): void {
    const at = ["nodes", node];
    for (const document of config) {
      const kind = documentKind(document);
      const network = kind === V1ALPHA1 && valueAt(document, ["machine", "network"]);
      if (network) this.settings(node, toTree({ machine: { network } }, at, "derived"));
      if (kind === "HostnameConfig") this.hostname(node, document.hostname, at);
      if (isList(document.addresses) && kind !== "DummyLinkConfig" && document.name !== "lo") {
        const addresses = document.addresses.map((entry) => valueAt(entry, ["address"]) ?? null);
        this.addresses(node, leaf(addresses, at), false);
      }
    }
  }

  /** All machines of a pool have the same config, so it can take nothing. */
  pool(pool: string, config: Config): void {
    const own = new Claims(new Findings());
    own.config(pool, config);
    for (const [what, { isVip }] of own.owners) {
      const fix = "leave that to the platform or to DHCP, and set it only in layers that the pool does not use";
      if (!isVip) this.findings.error(pool.split("/"), `every machine of the pool would have ${what}`, fix);
    }
  }

  private hostname(node: string, hostname: unknown, at: Path): void {
    if (typeof hostname === "string" && hostname) this.claim(node, `the hostname ${hostname.toLowerCase()}`, at);
  }

  /** The address at which the node's Talos API is dialled. */
  api(node: string, address: string, at: Path): void {
    const { host, port } = tryParseAddress(address) ?? { host: address, port: TALOS_API_PORT };
    const name = canonicalAddress(host) ?? host;
    this.claim(node, `the address ${name}${port === TALOS_API_PORT ? "" : ` with port ${port}`}`, at);
  }

  private addresses(node: string, tree: Tree | undefined, isVip: boolean): void {
    if (!tree) return;
    const value = toValue(tree);
    for (const prefix of isList(value) ? value : [value]) {
      const address = typeof prefix === "string" && canonicalAddress(withoutPrefix(prefix));
      if (address && !LOCAL.test(address)) this.claim(node, `the address ${address}`, tree.at, isVip);
    }
  }

  private claim(node: string, what: string, at: Path, isVip = false): void {
    if (isUnknown(what)) return;
    const owner = this.owners.get(what);
    if (!owner) {
      this.owners.set(what, { node, isVip });
    } else if (owner.isVip !== isVip) {
      const holder = isVip ? owner.node : node;
      this.findings.error(
        at,
        `${what} is both a VIP and that of node "${holder}"`,
        "a VIP needs an address of its own",
      );
    } else if (!isVip && owner.node !== node) {
      this.findings.error(at, `node "${owner.node}" has ${what} too`, "give each node its own", node);
    }
  }
}
