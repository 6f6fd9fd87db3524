import type { Context } from "../context";
import type { Field } from "../field";
import {
  checkKubeletSettings,
  checkNodeMetadata,
  checkRoles,
  CONTROL_PLANES_ONLY,
  requireHostDns,
} from "../components";
import { checkRuntimeSpec } from "../runtime-spec";
import { checkSubnetFilters, checkUrl } from "../syntax";

export function checkMachine(machine: Field, context: Context): void {
  checkType(machine.get("type"));
  checkAuthority(machine, context);
  checkFeatures(machine.get("features"), context);
  checkSubnetFilters(machine.get("kubelet", "nodeIP", "validSubnets").items);
  checkKubeletSettings(machine.get("kubelet", "extraConfig"), context);
  checkNodeMetadata(machine.get("nodeLabels"), machine.get("nodeAnnotations"), machine.get("nodeTaints"));
  checkRuntimeSpec(machine.get("baseRuntimeSpecOverrides"));
  machine.get("logging", "destinations").items.forEach(checkLogDestination);

  const registries = machine.get("registries");
  for (const registry of [...registries.get("mirrors").entries, ...registries.get("config").entries]) {
    if (registry.absent) registry.error("this registry has no settings", "give it some, or remove it");
  }
  if (context.release.deprecatesMachineFields) warnOfDeprecations(machine);
}

function checkType(type: Field): void {
  if (type.is("join", "")) type.warn(`${type.quoted} is an old way to say worker`, "set type: worker");
  else if (type.isNot("init")) type.expectOneOf(["controlplane", "worker"]);
}

function checkAuthority(machine: Field, context: Context): void {
  const [ca, accepted] = [machine.get("ca"), machine.get("acceptedCAs")];
  const [certificate, key] = [ca.get("crt"), ca.get("key")];
  if (context.isWorker && key.filled && context.release.refusesWorkerCaKeys) {
    key.error("a worker must not hold the key of the Talos API's CA", "remove the key, and keep only crt");
  }
  if (!context.release.checksMachineCa) return;

  const fix = "keep the generated machine.ca; a patch that sets ca must give both crt and key, as it replaces both";
  if (ca.absent && (accepted.empty || context.isControlPlane)) ca.error("the Talos API needs a CA", fix);
  else if (context.isControlPlane && key.empty) key.error("a control plane needs the key of the Talos API's CA", fix);
  else if (context.isWorker && certificate.empty && accepted.empty) {
    certificate.error("a worker needs a CA certificate to trust", "set machine.ca.crt or machine.acceptedCAs");
  }
}

function checkFeatures(features: Field, context: Context): void {
  const access = features.get("kubernetesTalosAPIAccess");
  const enabled = access.get("enabled");
  if (enabled.filled) {
    if (context.isWorker) enabled.error("only a control plane can open the Talos API to pods", CONTROL_PLANES_ONLY);
    if (context.release.checksAllowedRoles) checkRoles(access.get("allowedRoles"), context);
    if (context.release.rbacIsOptional && features.get("rbac").empty) {
      enabled.error("access to the Talos API from pods needs RBAC", "set machine.features.rbac: true");
    }
  }
  if (context.release.forwardingNeedsHostDns) requireHostDns(features.get("hostDNS"), "forwardKubeDNSToHost");

  const algorithm = features.get("nodeAddressSortAlgorithm");
  if (algorithm.isNot("V1", "V2")) algorithm.expectOneOf(["", "v1", "v2"]);
}

function checkLogDestination(destination: Field): void {
  checkUrl(destination.get("endpoint"), {
    example: "udp://192.0.2.1:5140",
    schemes: ["tcp", "udp"],
    host: "authority",
  });
  destination.get("format").expectOneOf(["json_lines"]);
}

function warnOfDeprecations(machine: Field): void {
  const [files, overrides] = [machine.get("files"), machine.get("baseRuntimeSpecOverrides")];
  if (files.filled) files.warn("is deprecated", "use EtcFileConfig, CRICustomizationConfig or KubeStaticPodConfig");
  if (overrides.filled) overrides.warn("is deprecated", "use a CRIBaseRuntimeSpecConfig document");
}
