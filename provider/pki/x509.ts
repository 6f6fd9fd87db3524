// Left out of index.ts, whose declarations each program's compiler reads: the library's own are large.

/** The X.509 library takes longer to load than a config takes to render, so it loads on first use. */
export async function loadX509() {
  await import("reflect-metadata");
  return import("@peculiar/x509");
}
