import type { Machine } from "../machine/machine";
import { Refusal } from "../refusal";
import { ADMIN, type Handlers, only } from "./handler";

const WRITERS = [...ADMIN, "os:meta:writer"];

export const metaCalls: Handlers<"MetaWrite" | "MetaDelete"> = {
  MetaWrite: {
    roles: WRITERS,
    needs: "writesMeta",
    writes: true,
    run({ key, value }, { machine }) {
      checkKey(machine, key);
      machine.meta.set(key, value.toString());
      machine.changed();
      return only({});
    },
  },
  MetaDelete: {
    roles: WRITERS,
    needs: "writesMeta",
    writes: true,
    run({ key }, { machine }) {
      checkKey(machine, key);
      if (!machine.meta.delete(key)) throw new Refusal("NOT_FOUND", "meta key not found");
      machine.changed();
      return only({});
    },
  },
};

function checkKey({ hasMeta }: Machine, key: number): void {
  if (!hasMeta) throw new Refusal("FAILED_PRECONDITION", "method is not supported in container mode");
  if (key > 0xff) throw new Refusal("INVALID_ARGUMENT", "key must be a uint8");
}
