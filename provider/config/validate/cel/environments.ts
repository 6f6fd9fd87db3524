import { isAvailable } from "../../model";
import { tryParseVersion, type Version } from "../../../core/version";
import { releaseOf } from "../../release";
import { type Functions, OPTIONAL_FUNCTIONS, RETIRED_FUNCTIONS, STANDARD_FUNCTIONS } from "./functions";
import { DYN, parseSignature, parseTypes, type Signature, type Type } from "./types";

/** What an expression may use, and what it must give. */
export interface Environment {
  readonly result: "bool" | "double";
  readonly variables: ReadonlyMap<string, Type>;
  readonly functions: ReadonlyMap<string, readonly Signature[]>;
  /** The fields of each message type. */
  readonly messages: ReadonlyMap<string, ReadonlyMap<string, Type>>;
}

export type EnvironmentName = "disk" | "volume" | "link" | "oomTrigger" | "oomRanking";

/** Names by their type. `name@N` exists from Talos 1.N. Protocol buffer enums are `int`. */
type Declarations = Readonly<Record<string, string>>;

const MESSAGES: Readonly<Record<string, Declarations>> = {
  Disk: {
    uint: "size io_size sector_size",
    bool: "readonly rotational cdrom",
    string: "model serial modalias wwid bus_path sub_system transport dev_path pretty_size uuid@9 firmware_version@14",
    "list<string>": "secondary_disks@9 symlinks@10",
  },
  Volume: {
    uint: "size sector_size io_size block_size filesystem_block_size probed_size partition_index offset@12",
    string: `name uuid label partition_uuid partition_type partition_label type device_path parent dev_path
      parent_dev_path pretty_size`,
  },
  Link: {
    uint: "index link_index flags mtu master_index",
    int: "type operational_state speed_megabits port duplex",
    bool: "link_state",
    bytes: "hardware_addr broadcast_addr permanent_addr",
    string: `queue_disc kind slave_kind bus_path pciid driver driver_version firmware_version product_id vendor_id
      product vendor alias`,
    "list<string>": "alt_names",
    Vlan: "vlan",
    Bridge: "bridge_master",
    Bond: "bond_master",
    Wireguard: "wireguard",
    Vrf: "vrf_master@13",
    Veth: "veth@14",
  },
  Vlan: { uint: "vid", int: "protocol" },
  Bridge: { Stp: "stp", BridgeVlan: "vlan" },
  Stp: { bool: "enabled" },
  BridgeVlan: { bool: "filtering_enabled" },
  Bond: {
    int: "mode hash_policy lacp_rate arp_validate arp_all_targets primary_reselect fail_over_mac ad_select adlacp_active",
    uint: `primary_index mii_mon up_delay down_delay arp_interval resend_igmp min_links lp_interval packets_per_slave
      num_peer_notif tlb_dynamic_lb all_slaves_active ad_actor_sys_prio ad_user_port_key peer_notify_delay missed_max`,
    bool: "use_carrier",
    "list<Address>": "arpip_targets nsip6_targets",
  },
  Wireguard: { string: "private_key public_key", int: "listen_port firewall_mark", "list<Peer>": "peers" },
  Peer: {
    string: "public_key preshared_key endpoint",
    duration: "persistent_keepalive_interval",
    "list<Prefix>": "allowed_ips",
  },
  Address: { bytes: "ip" },
  Prefix: { bytes: "ip", int: "prefix_length" },
  Vrf: { int: "table" },
  Veth: { string: "peer_name" },
};

const TYPE_NAMES = { type: "bool bytes double int uint string list map null_type type" };
const UNITS = { uint: "kB MB GB TB PB EB KiB MiB GiB TiB PiB EiB" };
const CGROUP_CLASSES = { int: "Besteffort Burstable Guaranteed Podruntime System" };
const GLOB = { "glob@9": ["string, string -> bool"] };

const PRESSURES = ["some", "full"].flatMap((kind) =>
  ["avg10", "avg60", "avg300", "total"].map((of) => `${kind}_${of}`),
);
/** Each reading also comes as its rate of change, with the prefix `d_`. */
const readings = (prefix: string, names: string[]) =>
  names.map((name) => `${prefix}${name} d_${prefix}${name}`).join(" ");

interface Definition {
  readonly result: Environment["result"];
  readonly variables: readonly Declarations[];
  readonly functions: readonly Functions[];
}

const ENVIRONMENTS: Readonly<Record<EnvironmentName, Definition>> = {
  disk: { result: "bool", variables: [{ Disk: "disk", bool: "system_disk" }, UNITS], functions: [GLOB] },
  volume: { result: "bool", variables: [{ Volume: "volume", Disk: "disk" }, UNITS], functions: [] },
  link: { result: "bool", variables: [{ Link: "link" }], functions: [GLOB, { mac: ["bytes -> string"] }] },
  oomTrigger: {
    result: "bool",
    variables: [
      { double: readings("memory_", PRESSURES), duration: "time_since_trigger", type: "optional_type" },
      {
        "map<int, double>": readings(
          "qos_memory_",
          [...PRESSURES, "current", "peak", "max"].map((name) => `${name}@12.2`),
        ),
      },
      UNITS,
      CGROUP_CLASSES,
    ],
    functions: [OPTIONAL_FUNCTIONS, { "multiply_qos_vectors@12.2": ["map<dyn, double>, map<dyn, double> -> double"] }],
  },
  oomRanking: {
    result: "double",
    variables: [
      {
        "optional<uint>": "memory_max memory_current memory_peak",
        string: "path",
        int: "class",
        type: "optional_type",
      },
      UNITS,
      CGROUP_CLASSES,
    ],
    functions: [OPTIONAL_FUNCTIONS],
  },
};

/** The environment as this release of Talos has it. */
export function buildEnvironment(name: EnvironmentName, os: Version): Environment {
  const { result, variables, functions } = ENVIRONMENTS[name];
  const available = (names: string) =>
    names.split(/\s+/).flatMap((word) => {
      const [bare = "", release = 0] = word.split("@");
      return isAvailable({ since: tryParseVersion(`1.${release}`) }, os) ? [bare] : [];
    });
  const declare = (...groups: Declarations[]) =>
    new Map(
      groups
        .flatMap((group) => Object.entries(group))
        .flatMap(([type, names]) => available(names).map((each) => [each, parseTypes(type)[0] ?? DYN] as const)),
    );

  const libraries = [STANDARD_FUNCTIONS, releaseOf(os).retiredCelFunctions ? RETIRED_FUNCTIONS : {}, ...functions];
  const overloads = new Map<string, Signature[]>();
  for (const [word, signatures] of libraries.flatMap((each) => Object.entries(each))) {
    for (const each of available(word))
      overloads.set(each, [...(overloads.get(each) ?? []), ...signatures.map(parseSignature)]);
  }
  return {
    result,
    variables: declare(TYPE_NAMES, ...variables),
    functions: overloads,
    messages: new Map(Object.entries(MESSAGES).map(([message, fields]) => [message, declare(fields)])),
  };
}
