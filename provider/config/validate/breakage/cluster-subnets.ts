import type { Prefix } from "../../model/formats";
import type { Field } from "../field";
import { rangeOf } from "./ranges";

const DEFAULTS = { podSubnets: "10.244.0.0/16", serviceSubnets: "10.96.0.0/12" };

export interface ClusterSubnet {
  readonly use: "pod" | "service";
  readonly text: string;
  readonly range: Prefix;
  readonly field: Field;
}

/** The pod and service subnets that are known, with Talos's defaults filled in. */
export function clusterSubnets(clusterNetwork: Field): ClusterSubnet[] {
  return (["pod", "service"] as const).flatMap((use) => {
    const list = clusterNetwork.get(`${use}Subnets`);
    return (list.empty ? [list] : list.items).flatMap((field) => {
      const text = list.empty ? DEFAULTS[`${use}Subnets`] : (field.text ?? "");
      const range = text.includes("/") ? rangeOf(text) : undefined;
      return range ? [{ use, text, range, field }] : [];
    });
  });
}
