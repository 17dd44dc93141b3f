// Checked by tsc: a declaration gives its values' type.
import { optional, required, struct, union } from "../../src/thrift/struct.ts";
import { encode, i32, string } from "../../src/thrift/types.ts";

const Pair = struct("Pair", { name: required(1, string), count: optional(2, i32) });
const Either = union("Either", { name: optional(1, string), count: optional(2, i32) });

encode(Pair, { name: "a" });
// @ts-expect-error: a required field is missing
encode(Pair, { count: 1 });
// @ts-expect-error: the field is a number
encode(Pair, { name: "a", count: "1" });

encode(Either, { count: 1 });
// @ts-expect-error: no field is set
encode(Either, {});
// @ts-expect-error: two fields are set
encode(Either, { name: "a", count: 1 });
