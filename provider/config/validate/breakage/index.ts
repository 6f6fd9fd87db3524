import type { Context } from "../context";
import { checkAddresses } from "./addresses";
import { checkApiServer } from "./api-server";
import { checkArguments } from "./arguments";
import { checkCompanions } from "./companions";
import { checkDisks } from "./disks";
import { effectiveConfig } from "./effective";
import { checkEmbeddedText } from "./embedded-text";
import { checkClusterEndpoint } from "./endpoint";
import { checkFiles } from "./files";
import { checkFirewall } from "./firewall";
import { checkGates } from "./gates";
import { checkImages } from "./images";
import { checkKubelet } from "./kubelet";
import { checkNetwork } from "./network";
import { checkNode } from "./node";
import { checkReleaseDefects } from "./release-defects";
import { checkScheduler } from "./scheduler";
import { checkStaticPods } from "./static-pods";
import { checkSubnets } from "./subnets";

const FAMILIES = [
  checkArguments,
  checkGates,
  checkKubelet,
  checkNode,
  checkCompanions,
  checkApiServer,
  checkScheduler,
  checkStaticPods,
  checkSubnets,
  checkAddresses,
  checkNetwork,
  checkFirewall,
  checkClusterEndpoint,
  checkImages,
  checkDisks,
  checkReleaseDefects,
];

/**
 * Configs that Talos accepts, and that then break the node, often only at its next boot. What is certain to break is
 * an error. What depends on the site is advice.
 */
export function checkKnownBreakage(context: Context): void {
  checkFiles(context);
  checkEmbeddedText(context);
  const config = effectiveConfig(context);
  for (const check of FAMILIES) check(config);
}
