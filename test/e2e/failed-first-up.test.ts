// Pulumi stores no output of a stack whose first `up` fails, which is just when the user needs talosctl.
import { expect, test } from "vitest";
import { Fleet } from "../support/cluster";
import { talosctlFor } from "../support/e2e";

test("the error of a failed first up gives a command that yields the talosconfig, and touches no machine", async () => {
  const fleet = await Fleet.create(["cp-1", "w-1"], { engine: true, osVersion: "v1.14.0", timeout: "10s" });
  const node = fleet.machines["cp-1"];
  // From here on the machine fails its check too, which must not stop the command.
  fleet.simulator.intercept(
    ({ call }) => void (call === "ApplyConfiguration" && node.setHardware({ disks: ["/dev/vdz"] })),
  );
  const output = await fleet.stack.upFails();
  expect(output).toContain("no disk matched the selector");

  const [, target] = /`pulumi up --target '(.*?)'`/.exec(output);
  const { events } = await fleet.record((stack) => stack.must(["up", "--yes", "--target", target]));
  expect(events).toEqual([]);
  const talosctl = talosctlFor((await fleet.stack.outputs()).talosconfig, node.address);
  expect(await talosctl("get", "disks")).toContain("vdz");
});
