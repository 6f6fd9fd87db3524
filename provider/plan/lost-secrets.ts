/** The way on for a program that has come by other secrets than its machines have. `id` names the old ones. */
export function howToRestoreSecrets(id: string): string {
  return (
    "if the ClusterSecrets was renamed or moved, give it its old name again, and after an `up` rename it with an alias. " +
    "If it was replaced, run " +
    `\`pulumi stack export --show-secrets | npx talos-fleet secrets ${id} --out secrets.yaml\`, ` +
    "and give that file's text as `existing` to a ClusterSecrets of a new name"
  );
}
