import { type Field, forEachRepeat } from "../field";
import { checkNotNegative, overlap, type Subnet, subnetOf } from "../syntax";

export function checkBgpInstance(instance: Field): void {
  instance.get("name").require("a name for this instance");
  instance.get("localASN").require("this node's autonomous system number");
  instance.get("routerID").expect((id) => !id.includes(":"), "an IPv4 address", "use one, even on an IPv6 network");

  const neighbors = instance.get("neighbors");
  if (neighbors.empty) neighbors.warn("the BGP instance has no neighbors", "list the routers to peer with");
  forEachRepeat(
    neighbors.items.flatMap((neighbor) => checkNeighbor(neighbor, instance.get("vrf"))),
    (repeat) => repeat.error(`the neighbor ${repeat.quoted} is listed twice`, "list it once"),
  );
  checkImports(instance.get("importRoutes").items, instance.get("name"));
}

/** Returns the field that identifies the neighbor, if one does. */
function checkNeighbor(neighbor: Field, vrf: Field): Field[] {
  const [address, link, bfd] = [neighbor.get("address"), neighbor.get("link"), neighbor.get("bfd")];
  [neighbor.get("holdTime"), bfd.get("transmitInterval"), bfd.get("receiveInterval")].forEach(checkNotNegative);
  if (bfd.present && vrf.filled) bfd.error("BFD does not work for an instance in a VRF", "remove bfd or vrf", vrf);

  const identity = [address, link].filter((field) => field.filled);
  if (identity.length === 1) return identity;
  if (identity.length === 2 || (address.empty && link.empty)) {
    neighbor.error("a neighbor needs exactly one of address and link", "set address, or link for unnumbered peering");
  }
  return [];
}

function checkImports(imports: Field[], ownName: Field): void {
  const sources = imports.map((entry) => entry.get("bgpInstance").require("the instance to import routes from"));
  for (const source of sources) {
    if (ownName.text && source.is(ownName.text)) source.error("an instance cannot import from itself", "name another");
  }
  forEachRepeat(
    sources.filter((source) => source.filled),
    (repeat) => repeat.error(`routes are imported from ${repeat.quoted} twice`, "join the two lists of prefixes"),
  );

  const earlier: { field: Field; subnet: Subnet }[] = [];
  for (const field of imports.flatMap((entry) => entry.get("prefixes").require("the subnets to import").items)) {
    const subnet = subnetOf(field);
    if (!subnet) continue;
    const other = earlier.find((prefix) => overlap(prefix.subnet, subnet));
    if (other) field.error(`${field.quoted} overlaps ${other.field.quoted}`, "import each range once");
    earlier.push({ field, subnet });
  }
}
