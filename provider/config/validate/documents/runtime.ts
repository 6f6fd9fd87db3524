import { posix } from "node:path";
import { checkExpression } from "../cel";
import type { DocumentRules } from "../context";
import type { Field } from "../field";
import { checkMinimumDuration, checkNotNegative, checkUrl, splitHostPort } from "../syntax";

const MANAGED_FILES = [
  "extensions.yaml",
  "hosts",
  "localtime",
  "machine-id",
  "os-release",
  "resolv.conf",
  "xattr.conf",
];
const MANAGED_FOLDERS = [
  ...["apparmor", "apparmor.d", "ca-certificates", "cni", "cri", "iscsi"],
  ...["kubernetes", "lvm", "nvme", "pki", "selinux", "ssl"],
];

export const RUNTIME_RULES: DocumentRules = {
  ExtensionServiceConfig: checkExtensionService,
  EtcFileConfig: (file) => checkEtcPath(file.get("name").require("the file's path within /etc")),
  KernelModuleConfig: (module) => module.get("name").require("the module's name"),
  EventSinkConfig: (sink) => sink.get("endpoint").expect(splitHostPort, "a host and port", "write it as HOST:PORT"),
  KmsgLogConfig(log) {
    log.get("name").require("a name for this destination");
    checkUrl(log.get("url"), { example: "udp://192.0.2.1:5140", schemes: ["tcp", "udp"], bare: true, port: true });
  },
  SideroLinkConfig(link) {
    checkUrl(link.get("apiUrl"), { example: "https://HOST?jointoken=TOKEN", schemes: ["https", "grpc"], bare: true });
  },
  WatchdogTimerConfig(watchdog) {
    watchdog.get("device").require("the watchdog's device, such as /dev/watchdog0");
    checkMinimumDuration(watchdog.get("timeout"), 10);
  },
  OOMConfig(oom, context) {
    checkExpression(oom.get("triggerExpression"), "oomTrigger", context);
    checkExpression(oom.get("cgroupRankingExpression"), "oomRanking", context);
    checkNotNegative(oom.get("sampleInterval"));
  },
  EnvironmentConfig(environment) {
    for (const variable of environment.get("variables").entries) {
      if (/^[A-Za-z_]\w*$/.test(String(variable.key))) continue;
      const fix = "use letters, digits and underscores, and do not start with a digit";
      variable.error(`"${variable.key}" is not a valid variable name`, fix);
    }
  },
  SysctlConfig(sysctl) {
    for (const parameter of sysctl.get("params").entries) {
      if (parameter.key === "") parameter.error("a sysctl key is empty", "give its name, such as vm.swappiness");
    }
  },
  SysfsConfig(sysfs) {
    for (const parameter of sysfs.get("params").entries) {
      if (parameter.key === "") parameter.error("a sysfs key is empty", "give the path below /sys, with dots");
    }
  },
  UnattendedInstallConfig(install, context) {
    checkExpression(install.get("provisioning", "diskSelector", "match"), "disk", context, "required");
    const image = install.get("installer", "image");
    if (image.empty)
      image.warn("without it, only a node booted from the Image Factory can install", "set installImage");
  },
};

function checkExtensionService(service: Field): void {
  service.get("name").require("the extension service's name");
  const files = service.get("configFiles");
  if (files.empty && service.get("environment").empty) {
    service.error("the document configures nothing", "set configFiles or environment");
  }
  for (const file of files.items) {
    file.get("content").require("the file's text");
    file.get("mountPath").require("the path at which the service sees the file");
  }
}

function checkEtcPath(name: Field): void {
  const path = name.text;
  if (!path) return;
  if (/^[./]/.test(path) || /^\.\.(\/|$)/.test(posix.normalize(path))) {
    name.error(
      `${name.quoted} is not a plain path within /etc`,
      "leave out /etc/ and leading dots, as in nfsmount.conf",
    );
  } else if (MANAGED_FILES.includes(path) || MANAGED_FOLDERS.includes(path.split("/", 1)[0] ?? "")) {
    name.error(`Talos manages ${name.quoted} itself`, "use the document for that setting, such as ResolverConfig");
  }
}
