import { Refusal } from "../refusal";
import { ADMIN, type Handlers, only } from "./handler";

const WRITERS = [...ADMIN, "os:meta:writer"];

export const metaCalls: Handlers<"MetaWrite" | "MetaDelete"> = {
  MetaWrite: {
    roles: WRITERS,
    since: 4,
    run({ key, value }, { machine }) {
      refuseWideKey(key);
      machine.meta.set(key, value.toString());
      return only({});
    },
  },
  MetaDelete: {
    roles: WRITERS,
    since: 4,
    run({ key }, { machine }) {
      refuseWideKey(key);
      if (!machine.meta.delete(key)) throw new Refusal("NOT_FOUND", "meta key not found");
      return only({});
    },
  },
};

function refuseWideKey(key: number): void {
  if (key > 0xff) throw new Refusal("INVALID_ARGUMENT", "key must be a uint8");
}
