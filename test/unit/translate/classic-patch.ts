import fc from "fast-check";
import { isAvailable, KINDS } from "../../../provider/config/model";
import { secrets } from "./support";

const CLASSIC = { major: 1, minor: 11 };
const key = (byte) => Buffer.alloc(32, byte).toString("base64");

/** Values that Talos may accept, by the end of a field's path. The first match counts. */
const VALUES: [RegExp, unknown[]][] = [
  [/(interface|interfaces|master|primary)$/, ["eth0", "eth1", "bond0", "br0", "enx00005e005302"]],
  [/(podSubnets|serviceSubnets)$/, ["10.42.0.0/16", "10.43.0.0/20", "fd00::/112"]],
  [/(addresses|cidr)$/, ["192.0.2.10/24", "192.0.2.11", "2001:db8::1/64"]],
  [/(routes\.network|allowedIPs|Subnets|subnet|filters\.endpoints)$/, ["0.0.0.0/0", "::/0", "10.0.0.0/8", "0.0.0.0/1"]],
  [/(gateway|routes\.source|\.ip|nameservers|clusterDNS)$/, ["192.0.2.1", "192.0.2.2", "2001:db8::2"]],
  [/(privateKey|publicKey|EncryptionSecret|cluster\.(id|secret))$/, [key(1), key(2)]],
  [/peers\.endpoint$/, ["192.0.2.9:51820", "vpn.example.org:51820"]],
  [
    /(endpoint|endpoints|urls|[mM]anifests)$/,
    ["https://a.example.org:6443/", "https://b.example.org/x.yaml", "c.example.org"],
  ],
  [/(kubelet|apiServer|controllerManager|scheduler|proxy)\.image$/, ["example.org/component:v1.34.2"]],
  [/bond\.mode$/, ["802.3ad", "active-backup", "balance-rr"]],
  [/proxy\.mode$/, ["ipvs", "nftables", "userspace"]],
  [/cni\.name$/, ["none", "custom", "flannel"]],
  [/authorizationConfig\.type$/, ["Node", "RBAC", "Webhook"]],
  [/diskSelector\.type$/, ["ssd", "hdd", "nvme", "sd"]],
  [/diskSelector\.size$/, [">= 100GB", "1TiB"]],
  [/(hardwareAddr|permanentAddr)$/, ["00:00:5e:00:53:01", "00:00:5e:*"]],
  [/(install\.disk|device|time\.servers)$/, ["/dev/vdb", "/dev/disk/by-id/a", "/dev/ptp0", "ntp"]],
  [/files\.path$/, ["/var/a", "/etc/cri/conf.d/20-customization.part"]],
  [/files\.op$/, ["create", "append", "overwrite"]],
  [/provider$/, ["luks2"]],
  [/allowedRoles$/, ["os:reader", "os:admin"]],
  [/nodeTaints\.\*$/, ["NoSchedule", "a:NoExecute"]],
  [/duidv6$/, ["00030001005e0053"]],
  [/(\.crt|tls\.ca)$/, [secrets.certs.etcd.crt]],
  [/\.key$/, [secrets.certs.etcd.key]],
  [/(mtu|[pP]ort)$/, [1400, 9000]],
];

/** Not classic settings, but what a config is. */
const FIXED = /^\.(version|persist|machine\.(type|token|ca)|cluster\.(token|etcd\.ca))$/;

/** Fields without which Talos refuses their section. */
const NEEDED =
  /(interfaces\.interface|vlanId|vip\.ip|bond\.(mode|interfaces)|privateKey|publicKey|\.name|files\.(path|op)|\.crt|\.key|keys\.nodeID)$/;

const WORDS = ["alpha", "beta", "Gamma_3", 'q"uote'];

function arbitrary(type, path) {
  const values = VALUES.find(([pattern]) => pattern.test(path))?.[1];
  switch (type.kind) {
    case "struct": {
      const fields = [...type.fields].filter(
        ([name, field]) => isAvailable(field, CLASSIC) && !FIXED.test(`${path}.${name}`),
      );
      if (fields.length === 0) return fc.constant({});
      const entries = fields.map(([name, field]) => arbitrary(field, `${path}.${name}`).map((value) => [name, value]));
      const needed = entries.filter(
        (_, at) =>
          path.split(".").length > 2 &&
          (NEEDED.test(`${path}.${fields[at][0]}`) || (fields[at][1].always && fields[at][1].kind !== "list")),
      );
      const some = fc.array(fc.oneof(...entries), { minLength: 1, maxLength: 3 });
      return fc.tuple(fc.tuple(...needed), some).map((parts) => Object.fromEntries(parts.flat()));
    }
    case "list":
      return fc.array(arbitrary(type.item, path), { minLength: 1, maxLength: 2 });
    case "map":
      return fc.dictionary(
        fc.constantFrom(...(/requests|limits/.test(path) ? ["cpu"] : ["one", "two.example.org", "oidc-x"])),
        arbitrary(type.item, `${path}.*`),
        { minKeys: 1, maxKeys: 2, noNullPrototype: true },
      );
    case "bool":
      return fc.boolean();
    case "int":
    case "fileMode":
      return fc.constantFrom(...(values ?? [1, 2, 100]));
    case "duration":
      return fc.constantFrom("25s", "2m0s");
    case "diskSize":
      return fc.constant("1.0 GB");
    default:
      return fc.constantFrom(...(values ?? WORDS));
  }
}

const v1alpha1 = KINDS.get("v1alpha1");
const root = (name) => arbitrary(v1alpha1.fields.get(name), `.${name}`).map((value) => ({ [name]: value }));
const network = arbitrary(
  v1alpha1.fields.get("machine").fields.get("network").fields.get("interfaces"),
  ".machine.network.interfaces",
).map((devices) => ({ machine: { network: { interfaces: [{ interface: "eth9", dhcp: true }, ...devices] } } }));

/** A strategic merge patch of fields that the model has for 1.11. */
export const classicPatch = fc.oneof(root("machine"), root("machine"), root("cluster"), root("cluster"), network);
