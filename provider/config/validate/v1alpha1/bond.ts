import type { Field } from "../field";

const MODES = ["balance-rr", "active-backup", "balance-xor", "broadcast", "802.3ad", "balance-tlb", "balance-alb"];
const ARP_MONITORED = ["balance-rr", "active-backup", "balance-xor", "broadcast"];

const CHOICES = {
  mode: MODES,
  xmitHashPolicy: ["layer2", "layer3+4", "layer2+3", "encap2+3", "encap3+4"],
  lacpRate: ["slow", "fast"],
  arpValidate: ["none", "active", "backup", "all", "filter", "filter-active", "filter-backup"],
  arpAllTargets: ["any", "all"],
  primaryReselect: ["always", "better", "failure"],
  failOverMac: ["none", "active", "follow"],
  adSelect: ["stable", "bandwidth", "count"],
};

/** The options that work in some modes only. */
const MODES_OF_OPTION = {
  lacpRate: ["802.3ad"],
  adActorSysPrio: ["802.3ad"],
  adUserPortKey: ["802.3ad"],
  arpValidate: ARP_MONITORED,
  arpInterval: ARP_MONITORED,
  primary: ["active-backup", "balance-tlb", "balance-alb"],
  packetsPerSlave: ["balance-rr"],
  tlbDynamicLb: ["balance-tlb", "balance-alb"],
};

export function checkBond(bond: Field): void {
  for (const [key, choices] of Object.entries(CHOICES)) bond.get(key).expectOneOf(["", ...choices]);
  for (const option of [bond.get("arpIPTarget"), bond.get("adActorSystem")]) {
    if (option.filled) option.error("Talos does not support this bond option here", "remove it");
  }
  checkDelays(bond);

  const modeField = bond.get("mode");
  const mode = modeField.empty ? "balance-rr" : modeField.text;
  if (mode === undefined || !MODES.includes(mode)) return;
  for (const [key, modes] of Object.entries(MODES_OF_OPTION)) {
    const option = bond.get(key);
    const isUsed = key === "packetsPerSlave" ? option.number > 1 : option.filled;
    if (isUsed && !modes.includes(mode)) {
      option.error(`${key} does not work in mode ${mode}`, `remove it, or use mode ${modes.join(" or ")}`, modeField);
    }
  }
}

function checkDelays(bond: Field): void {
  const interval = bond.get("miimon");
  for (const delay of [bond.get("updelay"), bond.get("downdelay")]) {
    if (interval.empty && delay.filled) {
      delay.error(`${delay.key} needs link monitoring`, "set miimon, for example to 100");
    } else if (delay.number % interval.number > 0) {
      delay.error(`${delay.key} is not a multiple of miimon`, `use a multiple of ${interval.number}`, interval);
    }
  }
}
