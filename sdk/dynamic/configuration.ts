// Rendering a machine config for a MachineConfiguration.
import { type Config, findDocument } from "../../provider/config/document";
import { valueAt } from "../../provider/core/value";
import { stockInstaller } from "../../provider/config/generate/settings";
import { RENDER_FIELDS } from "../../provider/config/option-fields";
import type { RenderOptions } from "../../provider/config/options";
import { ConfigError, Problem } from "../../provider/core/problem";
import { hashKeyOf, viewOf } from "../../provider/config/redact";
import { render } from "../../provider/config/render";
import { hasUnknown, isUnknown, UNKNOWN } from "../../provider/core/unknown";
import { type Locate, validate } from "../../provider/config/validate";
import { formatVersion, tryParseVersion } from "../../provider/core/version";
import { digestOf } from "../../provider/plan/digest";
import { type Installer, type InstallerChoice, releaseOfImage } from "../../provider/plan/installer";
import type { MachineConfigurationInputs } from "../../provider/resources/machine-configuration";
import type { Given } from "./arguments";
import type { Layout } from "./resource";

export const CONFIGURATION: Layout<MachineConfigurationInputs> = {
  kind: "MachineConfiguration",
  inputs: {},
  arguments: Object.keys(RENDER_FIELDS),
};

export interface Configuration extends MachineConfigurationInputs {
  readonly config: Config;
  readonly text: string;
  readonly warnings: readonly Problem[];
  readonly osVersion: string;
  readonly installer: Installer;
  readonly choice: InstallerChoice;
  /** Throws for what a node refuses although talosctl passes it, such as a kubelet image whose tag is no version. */
  readonly checkAsNode: () => void;
}

export function configure(options: Omit<RenderOptions, "secrets">, { bundle, secrecy }: Given): Configuration {
  const rendered = render({ ...options, secrets: bundle });
  const { config, text } = rendered;
  const hashKey = bundle ? hashKeyOf(bundle) : hashKeyOfData(config);
  const osVersion = options.osVersion ?? options.talosVersion;
  const { installer, choice } = installerOf(rendered, options);
  const warnings = [...rendered.warnings];
  const pinned = tryParseVersion(options.osVersion);
  if (pinned?.patch !== undefined && installer.version !== formatVersion(pinned) && !hasUnknown(installer)) {
    const message = `the installer image is of Talos ${installer.version}, which overrides osVersion ${osVersion} on the machine`;
    warnings.push(new Problem({ message }));
  }
  const digest = isUnknown(text) || isUnknown(hashKey) ? UNKNOWN : digestOf(config, hashKey);
  const checkAsNode = () => {
    if (options.validate === false || isUnknown(digest) || hasUnknown([options.mode, osVersion])) return;
    const { target, history } = rendered;
    const locate: Locate = (document, path) => history.locate(document, path);
    const { errors } = validate(config, { osVersion: target.osVersion, mode: options.mode, onNode: true, locate });
    if (errors.length > 0) throw new ConfigError(errors);
  };
  return {
    config,
    text,
    warnings,
    osVersion,
    installer,
    choice,
    checkAsNode,
    digest,
    view: viewOf(config, { secrecy, hashKey }),
  };
}

/** Without a bundle, the masks are keyed by the tokens in the user's own config. */
function hashKeyOfData(config: Config): string {
  const tokens = [valueAt(config[0], ["machine", "token"]), valueAt(config[0], ["cluster", "token"])];
  if (hasUnknown([valueAt(config[0], ["machine"]) === UNKNOWN && UNKNOWN, tokens])) return UNKNOWN;
  if (tokens.some(Boolean)) return JSON.stringify(tokens);
  throw new ConfigError([{ path: "secrets", message: "is required for `data` that has no machine.token" }]);
}

function installerOf(
  { config, history }: ReturnType<typeof render>,
  options: Omit<RenderOptions, "secrets">,
): { installer: Installer; choice: InstallerChoice } {
  const [id, path] = findDocument(config, "UnattendedInstallConfig")
    ? ["UnattendedInstallConfig", ["installer", "image"]]
    : ["v1alpha1", ["machine", "install", "image"]];
  const written = valueAt(findDocument(config, id), path);
  const os = tryParseVersion(options.osVersion ?? options.talosVersion);
  if (!os) return { installer: { image: UNKNOWN, version: UNKNOWN, explicit: true }, choice: { image: true } };

  const pinned = options.osVersion !== undefined && os.patch !== undefined ? formatVersion(os) : undefined;
  const stock = stockInstaller(os);
  // Without an install disk, a 1.14 config has no place for the image.
  const image = (typeof written === "string" && written) || options.installImage || stock;
  const chosen =
    image !== stock || Boolean(options.installImage) || (written === image && history.locate(id, path) !== undefined);
  const version = isUnknown(image) ? UNKNOWN : (releaseOfImage(image) ?? pinned);
  return {
    installer: { image, version, explicit: chosen || pinned !== undefined },
    choice: { image: chosen, osVersion: options.osVersion === undefined ? undefined : pinned ? "patch" : "minor" },
  };
}
