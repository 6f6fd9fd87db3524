// What a booted Talos 1.14.0-rc.1 answered about META, reboots, resets, upgrades and services. The simulator must
// answer alike. The last group is from Talos's source.
import { describe, expect, test } from "vitest";
import { mayRetryPull } from "../../../provider/clients/talos";
import { EVENTUALLY } from "../../support/kubernetes";
import { failure } from "../../support/nodes";
import { codeOf, configOf, connect, controlPlane, edited, FOR_EVER, RUNNING, service, start, worker } from "./support";

const TO_MAINTENANCE = { graceful: false, reboot: true, wipe: ["STATE", "EPHEMERAL"] };
const INSTALLER = "registry.example/installer";

test("a key of META outlasts a reboot and a reset", async () => {
  const { simulator, node, client, insecure } = await start([RUNNING]);
  await client.writeMeta(13, "");
  await client.writeMeta(14, "mark");
  expect(await failure(client.writeMeta(256, ""))).toMatchObject({
    code: "INVALID_ARGUMENT",
    reason: "key must be a uint8",
  });
  await client.deleteMeta(13);
  expect(await failure(client.deleteMeta(13))).toMatchObject({ code: "NOT_FOUND", reason: "meta key not found" });
  await client.reboot();
  await simulator.settled();
  await connect(node).reset(TO_MAINTENANCE);
  await simulator.settled();
  expect(await insecure.meta(14)).toBe("mark");
  await insecure.applyConfiguration(controlPlane);
  await simulator.settled();
  expect(node.meta).toEqual({ 14: "mark" });
});

describe("reboot and reset", () => {
  test.each([
    ["rebooting", (client) => client.reboot()],
    ["resetting", (client) => client.reset(TO_MAINTENANCE)],
  ])("a node that is %s says that it is ready", async (stage, begin) => {
    const { client } = await start([{ config: controlPlane }], { delays: { shutdown: FOR_EVER } });
    expect((await client.machineStatus()).ready).toBe(false);
    await begin(client);
    expect(await client.machineStatus()).toMatchObject({ stage, ready: true });
  });

  test("near the end apid outlives machined", async () => {
    const { client } = await start([RUNNING], { delays: { machinedGone: FOR_EVER } });
    await client.reboot();
    await expect.poll(() => codeOf(client.version()), EVENTUALLY).toBe("UNAVAILABLE");
    expect(await failure(client.version())).toMatchObject({
      kind: "unreachable",
      reason: expect.stringMatching(/^the node is shutting down.*machine\.sock/),
    });
  });

  test("a graceful reset leaves etcd and keeps Talos installed, and the next config gives a new Identity", async () => {
    const { simulator, node, client, insecure } = await start([RUNNING, { config: controlPlane }]);
    const nodeId = await client.nodeId();
    expect((await failure(client.reset({ ...TO_MAINTENANCE, wipe: ["NOPE"] }))).reason).toBe(
      `failed to get volume status with label "NOPE": resource VolumeStatuses.block.talos.dev(runtime/NOPE@undefined) doesn't exist`,
    );
    await client.reset({ ...TO_MAINTENANCE, graceful: true });
    await simulator.settled();
    expect([simulator.nodes[1].etcdMembers.length, node.partitions, await insecure.systemDisk()]).toMatchObject([
      1,
      [],
      { diskId: "sda" },
    ]);
    await insecure.applyConfiguration(controlPlane);
    await simulator.settled();
    expect([nodeId, undefined]).not.toContain(await connect(node).nodeId());
  });
});

describe("images and upgrades", () => {
  test("an image that the registry lacks", async () => {
    const { node, client } = await start([RUNNING], { delays: { pullRetries: FOR_EVER } });
    node.inject({ failPull: true });
    const error = await failure(client.pullImage(`${INSTALLER}:v1.14.1`));
    expect(error).toMatchObject({
      code: "NOT_FOUND",
      reason: expect.stringMatching(/^error pulling image: failed to pull image .*not found$/),
    });
    expect(mayRetryPull(error)).toBe(false);
    expect(await failure(client.installImage(`${INSTALLER}:v1.14.1`))).toMatchObject({
      code: "INTERNAL",
      reason: expect.stringContaining("not found in containerd store"),
    });
    expect((await failure(client.upgrade(`${INSTALLER}:v1.14.1`, { timeoutMs: 100 }))).kind).toBe("timeout");
  });

  test("on GRUB the legacy call keeps extraKernelArgs, and LifecycleService drops them", async () => {
    const config = edited(
      configOf(11, { machineType: "worker" }),
      ({ machine }) => (machine.install.extraKernelArgs = ["mitigations=off"]),
    );
    const { simulator, node, client } = await start([{ config }, RUNNING]);
    await client.upgrade(`${INSTALLER}:v1.14.1`);
    await simulator.settled();
    const again = connect(node);
    expect(await again.kernelCommandLine()).toContain(" mitigations=off");

    const name = await again.pullImage(`${INSTALLER}:v1.14.2`);
    expect(name).toMatch(/^registry\.example\/installer@sha256:[\da-f]{64}$/);
    expect((await again.installImage(name)).exitCode).toBe(0);
    expect([(await again.version()).tag, (await again.machineStatus()).stage, await again.meta(6)]).toEqual([
      "v1.14.1",
      "running",
      "A",
    ]);
    await again.reboot();
    await simulator.settled();
    expect([node.osVersion, node.meta]).toEqual(["v1.14.2", {}]);
    expect(await connect(node).kernelCommandLine()).not.toContain("mitigations");
  });
});

describe("services and static pods", () => {
  test("a control plane's services", async () => {
    const { client } = await start([RUNNING]);
    expect((await client.services()).map(({ id }) => id).join(" ")).toBe(
      "apid containerd cri etcd kubelet machined sandboxd syslogd trustd udevd",
    );
  });

  test("a crash-looping kubelet looks healthy, and only its history tells", async () => {
    const { node, client } = await start([RUNNING]);
    const steady = await client.serviceHistory("kubelet");
    expect(await client.serviceHistory("kubelet")).toEqual(steady);
    node.inject({ crashLoop: "kubelet" });
    expect(await service(client, "kubelet")).toMatchObject({ state: "Running", healthy: true });
    const looping = await client.serviceHistory("kubelet");
    expect(looping.lastChange).toBeGreaterThan(steady.lastChange);
    expect(looping.events.at(-2)).toMatchObject({
      state: "Waiting",
      message: expect.stringContaining("going to restart"),
    });
  });

  test.each([{ unhealthy: { "kube-apiserver": "not ready" } }, { noStaticPodStatus: true }])(
    "with %j StaticPodStatus is empty while all three pods run",
    async (fault) => {
      const { node, client } = await start([RUNNING]);
      expect(await client.staticPods()).toHaveLength(3);
      node.inject(fault);
      expect(await client.staticPods()).toEqual([]);
      const running = (name) => ({ name, pod: `kube-system/${name}-${node.hostname}`, running: true });
      expect(await client.containers()).toMatchObject(
        ["kube-apiserver", "kube-controller-manager", "kube-scheduler"].map(running),
      );
    },
  );
});

describe("from the source", () => {
  test("a reset wipes only the partitions that it names, so etcd's data can outlast it", async () => {
    const provisioning = { diskSelector: { match: "system_disk" }, maxSize: "4GiB" };
    const encryption = { provider: "luks2", keys: [{ slot: 0, nodeID: {} }] };
    const volume = (name, more) => ({ apiVersion: "v1alpha1", kind: "VolumeConfig", name, ...more });
    const volumes = [
      volume("ETCD", { provisioning }),
      volume("LOG", { provisioning }),
      volume("STATE", { encryption }),
    ];
    const { simulator, node, client, insecure } = await start([
      { config: edited(controlPlane, (_, __, all) => all.push(...volumes)), bootstrapped: true },
    ]);
    expect(
      (await client.volumes()).map(({ id, type, location, encryptionProvider }) =>
        [id, type, location !== "", encryptionProvider].join(" "),
      ),
    ).toEqual([
      "CRI directory false none",
      "EPHEMERAL partition true none",
      "ETCD partition true none",
      "KUBELET directory false none",
      "LOG partition true none",
      "META partition true none",
      "STATE partition true luks2",
    ]);
    expect((await failure(client.reset({ ...TO_MAINTENANCE, wipe: ["CRI"] }))).reason).toMatch(
      /cannot be wiped without wiping "EPHEMERAL"/,
    );
    await client.reset({ ...TO_MAINTENANCE, wipe: ["STATE", "EPHEMERAL", "CRI", "LOG"] });
    await simulator.settled();
    expect([(await insecure.machineStatus()).stage, node.partitions, node.etcdMembers.length]).toEqual([
      "maintenance",
      ["ETCD"],
      1,
    ]);
  });

  test.each([
    [true, 1],
    [false, 0],
  ])("a downgrade from 1.8 to 1.7 with preserve %s leaves %i etcd", async (preserve, members) => {
    const config = configOf(7, { kubernetesVersion: "1.30.1" });
    const { simulator, node, client } = await start([{ config, bootstrapped: true }], { osVersion: "v1.8.4" });
    await client.upgrade(`${INSTALLER}:v1.7.7`, { preserve });
    await simulator.settled();
    expect([node.osVersion, node.etcdMembers.length]).toEqual(["v1.7.7", members]);
    expect([
      await connect(node).blockDisks(),
      await connect(node).volumes(),
      await connect(node).installStatus(),
    ]).toEqual(Array(3).fill(undefined));
  });

  test("an extra manifest that cannot be downloaded is missing, without an error", async () => {
    const url = "https://manifests.example/a.yaml";
    const config = edited(configOf(12), ({ cluster }) => (cluster.extraManifests = [url]));
    const { node, client } = await start([{ config }], {
      downloads: { [url]: "{ apiVersion: v1, kind: Namespace, metadata: { name: extra } }" },
    });
    const kinds = async () => (await client.manifests()).map(({ kind }) => kind);
    expect(await kinds()).toContain("Namespace");
    node.inject({ failDownload: [url] });
    expect(await kinds()).not.toContain("Namespace");
  });

  test("a machine without META refuses to write it", async () => {
    const { client } = await start([{ ...RUNNING, meta: false }]);
    expect([await codeOf(client.writeMeta(14, "mark")), await client.meta(14)]).toEqual([
      "FAILED_PRECONDITION",
      undefined,
    ]);
  });

  test("an image has its schematic's extensions", async () => {
    const [schematic, extension] = ["ab".repeat(32), { name: "iscsi-tools", version: "v0.2.0" }];
    const { simulator, node, client } = await start(
      [{ config: worker, extensions: [{ name: "old", version: "1" }] }, RUNNING],
      { schematics: { [schematic]: [extension] } },
    );
    expect(await client.extensions()).toEqual([{ name: "old", version: "1" }]);
    await client.upgrade(`${INSTALLER}/${schematic}:v1.14.1`);
    await simulator.settled();
    expect(await connect(node).extensions()).toEqual([extension, { name: "schematic", version: schematic }]);
  });

  test("discovery lists the cluster's machines", async () => {
    const { simulator, client } = await start([RUNNING, { config: worker }]);
    const [, node] = simulator.nodes;
    const [members, nodeId] = [await client.members(), await connect(node).nodeId()];
    expect(members).toHaveLength(2);
    expect(members).toContainEqual({
      nodeId,
      hostname: node.hostname,
      machineType: "worker",
      operatingSystem: "Talos (v1.14.0)",
      addresses: node.ips,
    });
  });
});
