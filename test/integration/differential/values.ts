// Scalars are YAML source text throughout, so that how they are spelt is part of the test.

const words = (text) => text.split(" ");
const WIREGUARD_KEYS = [1, 2].map((fill) => Buffer.alloc(32, fill).toString("base64"));
const ADDRESSES = words("192.0.2.1 192.0.2.20 198.51.100.7 2001:db8::1 2001:DB8:0:0:0:0:0:2");
const PREFIXES = words("192.0.2.0/24 192.0.2.10/24 10.5.0.0/16 2001:db8::/64 2001:0db8::5/112 0.0.0.0/0");
const LINKS = words("eth0 eth1 enp0s2 bond0 br0");
const URLS = words(
  "https://example.com https://example.com:6443/ https://mirror.example/v2/a?x=1 http://192.0.2.1:5000/p#f HTTPS://[2001:db8::1]:443",
);
const TEXT = [
  ...words("alpha beta-2 a.b 1.10 007 0x10 true off 1e3 2024-01-02 12:30 naïve"),
  '"a: b # c"',
  '"one\\ntwo\\n"',
];

/** Sound values of string fields. The first pattern that matches `Kind.key.key` decides. */
const STRINGS = [
  [/^v1alpha1\.version$/, ["v1alpha1"]],
  [/machine\.type$/, words("controlplane worker init")],
  [/^VolumeConfig\.name$/, words("EPHEMERAL EPHEMERAL STATE IMAGECACHE")],
  [/(VIP|StaticHost)Config\.name$/, ADDRESSES],
  [/^Registry\w+\.name$|registries\.\w+\.\*$/, words("docker.io ghcr.io registry.example:5000")],
  [/^PCIDriverRebindConfig\.name$/, ['"0000:04:00.00"']],
  [/^(Bond|Bridge|DHCPv.|DummyLink|Ethernet|Link|VLAN|Wireguard)Config\.name$/, LINKS],
  [/cni\.name$/, words("flannel none custom")],
  [/admissionControl\.name$/, words("PodSecurity EventRateLimit")],
  [/(name|Namespaces|hostnames|aliases|[dD]omains?|certSANs|servers)$/i, words("alpha beta node-1")],
  [/\.(interfaces?|links?|parent|master|primary)$/, LINKS],
  [/(private|public|preshared)Key$/, WIREGUARD_KEYS],
  [/podSubnets$/, words("10.244.0.0/16 fd00:1::/56")],
  [/serviceSubnets$/, words("10.96.0.0/12 fd00:2::/112")],
  [/([sS]ubnets?|addresses|cidr|routes\.network|allowedIPs|Networks|filters\.endpoints)$/, PREFIXES],
  [/(gateway|routes\.source|\.ip|nameservers|clusterDNS|arpIPTarget)$/, ADDRESSES],
  [/(peers|EventSinkConfig)\.endpoint$/, ["192.0.2.1:51820", '"[2001:db8::1]:80"']],
  [/(endpoints?|urls|[mM]anifests)$/, URLS],
  [/image$/, words("registry.example/a/b:v1.34.1 example/c:v1.33.0")],
  [/bond\.mode$/, words("802.3ad active-backup balance-rr balance-alb")],
  [/xmitHashPolicy$/, words("layer2 layer3+4")],
  [/lacpRate$/, words("slow fast")],
  [/arpValidate$|failOverMac$/, words("none active")],
  [/arpAllTargets$/, words("any all")],
  [/primaryReselect$/, words("always better")],
  [/adSelect$/, words("stable count")],
  [/proxy\.mode$/, words("iptables ipvs nftables")],
  [/diskSelector\.type$/, words("ssd hdd nvme sd")],
  [/authorizationConfig\.type$/, words("Node RBAC Webhook")],
  [/(disk|devices?)$/, words("/dev/sda /dev/nvme0n1 /dev/watchdog0")],
  [/([pP]ath|mountpoint|destination|source)$/, words("/var/a /var/mnt/b /etc/c")],
  [/files\.op$/, words("create append overwrite")],
  [/provider$/, ["luks2"]],
  [/format$/, ["json_lines"]],
  [/allowedRoles$/, words("os:reader os:admin")],
  [/SortAlgorithm$/, words("v1 v2")],
  [/nodeTaints/, words("NoSchedule a:NoExecute")],
  [/nodeLabels/, words("alpha 1.10 007 true")],
  [/environment$/, words("A=1 B=two")],
  [/duidv6$/, ["000300012e3c4d5e6f70"]],
  [/token$/, ["abcdef.0123456789abcdef"]],
];

const CEL = [
  [/^LinkAlias/, [`'link.driver == "e1000"'`, `'mac(link.permanent_addr) == "00:1a:2b:3c:4d:5e"'`]],
  [/^ExistingVolume/, [`'volume.partition_label == "DATA"'`, `'volume.name == "xfs"'`]],
  [/triggerExpression/, ["memory_full_avg10 > 12.0"]],
  [/RankingExpression/, ["'memory_max.hasValue() ? 0.0 : 1.0'"]],
  [/./, ["system_disk", `'disk.transport == "nvme"'`, "disk.size > 10u * GiB && !disk.rotational", "true"]],
];

const FORMATS = {
  bool: words('true true false false yes off "on" True N'),
  address: ADDRESSES,
  prefix: PREFIXES,
  addressPort: ["192.0.2.1:51820", '"[2001:db8:0::1]:080"'],
  hardwareAddress: words("2e:3c:4d:5e:6f:70 2E3C4D5E6F71"),
  duration: words("30s 90s 1h 1.5h 1500ms 2m0.5s 0s"),
  fileMode: words("0o644 0644 420 0o400 0x1ed"),
  portRange: words("80 443 50000 8000-8080 53-53"),
  byteSize: ["1GiB", "2 GB", "1000000", "1.5gi"],
  byteSizeOrPercent: ["100GiB", "50 GB", "50%", "12.5%"],
  diskSize: ["100MB", "1GiB", "1.5 GB", "1234000", "25000000000", "0"],
  sizeCondition: ['">= 100GB"', "4GB", '" <=2 TiB"'],
};

export function soundScalar(random, type, place) {
  const byPlace = (table) => table.find(([pattern]) => pattern.test(place))?.[1];
  switch (type.kind) {
    case "string":
    case "argument":
      return random.pick(byPlace(STRINGS) ?? TEXT);
    case "cel":
      return random.pick(byPlace(CEL));
    case "enum": {
      const value = random.pick(type.values.length > 20 ? ["main", "100", "unspec"] : type.values);
      return random.chance(0.1) ? value.toUpperCase() : value;
    }
    case "url":
      return random.pick(/Kmsg|logging/.test(place) ? ["tcp://192.0.2.1:514", "udp://logs.example:514/"] : URLS);
    case "base64":
      return Buffer.from(random.pick(["one", "second", "the third"])).toString("base64");
    case "int":
      if (/mtu$/i.test(place)) return random.pick(words("1500 9000 1_420"));
      return random.pick(words("1 2 10 100 0x10 010 0 2.0"));
    default:
      return random.pick(FORMATS[type.kind]);
  }
}

export const KEYS = words("alpha beta example.com/role a_b constructor __proto__");

/** Keys that generated configs have in their free-form maps, and others. */
export const FREE_KEYS = words("kind apiVersion defaults enforce exemptions namespaces rules cpu maxPods");
export const FREE_SCALARS = [
  ...words("alpha restricted 1 0 -3 1.5 1_000 0b11 0o17 017 089 1e3 .5 true false yes ~ 9007199254740993"),
  ...['"1"', '""', "500m"],
];

/** Any of these in the place of any value. Some are sound in some places, which is a test too. */
export const SPOILT = [
  ...words("null ~ 0 -1 1.5 256 65536 4294967296 9223372036854775808 1e30 .inf true no 1d 5 0o999 10XB -1GB 150% x-y"),
  ...words("300.1.1.1 192.0.2.1 192.0.2.0/33 192.0.2.0/024 010.0.0.1 ::ffff:1.2.3.4 fe80::1%eth0 1-65536 9-1 UPPER"),
  ...words("host:6443 192.0.2.1:6443 http://a%zz https://u:p@h/é http://h:x //h /only/path ?q a_b!c"),
  ...['""', '" "', '"1"', '"true"', '"0644"', '"0"', '"a b"', '"http://a b"', '"*"', `"${"x".repeat(70)}"`],
  ...["[]", "{}", "[null]", "[alpha]", "[[]]", "[{}]", "{alpha: 1}", "{alpha: null}", "!!str 12", "!!int '3'"],
];
