import { diffViews, formatChanges } from "../../../provider/config/diff";
import { hashKeyOf, Secrecy, viewOf } from "../../../provider/config/redact";
import { render } from "../../../provider/config/render";
import { optionsFor, secrets } from "../render/support";

export const hashKey = hashKeyOf(secrets);

class Secret {
  constructor(value) {
    this.value = value;
  }
}

/** Marks a part of the options, as `pulumi.secret` does. */
export const secret = (value) => new Secret(value);

/** Plain options, and the secrecy of the parts that were marked. */
export function resolve(minor, marked) {
  const inputs = [];
  const unwrap = (value, path) => {
    if (value instanceof Secret) return inputs[inputs.push({ path, value: value.value }) - 1].value;
    if (Array.isArray(value)) return value.map((item, index) => unwrap(item, [...path, index]));
    if (typeof value !== "object" || value === null || value instanceof Uint8Array) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unwrap(item, [...path, key])]));
  };
  const options = unwrap({ ...optionsFor(minor), secrets: secret(secrets), validate: false, ...marked }, []);
  return { options, secrecy: Secrecy.of(inputs) };
}

/** What a program with these options gives the provider. */
export function preview(minor, marked = {}) {
  const { options, secrecy } = resolve(minor, marked);
  const { config, text } = render(options);
  const view = viewOf(config, { secrecy, hashKey });
  return { config, text, secrecy, view, listing: formatChanges(diffViews(undefined, view)) };
}

/** Options that patch `machine`. */
export const machine = (fields) => ({ patches: [{ machine: fields }] });

export const file = (path, content) => ({ path, content, op: "create", permissions: 0o600 });

export const document = (kind, fields) => ({ apiVersion: "v1alpha1", kind, ...fields });

/** The lines that a preview prints when the options change. */
export const changes = (minor, before, after) =>
  formatChanges(diffViews(preview(minor, before).view, preview(minor, after).view))
    .split("\n")
    .filter(Boolean);
