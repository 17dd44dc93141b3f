import { expect, test } from "vitest";
import { conceal } from "../../src/secrets/mask.ts";
import { configView, maskedCommand } from "../../src/ui/config-view.ts";

test("what is a secret, or looks like one, is hidden at any depth", () => {
  conceal("Xk3resolved");
  const view = configView({
    "db.password": 12345,
    "storm.zookeeper.auth.payload": "me:hush",
    "topology.environment": { AWS_SECRET_ACCESS_KEY: "hush", DB_PASS: "hush", LANG: "C" },
    servers: [{ url: "redis://me:hu@sh@cache:6379/0" }, "jdbc:x://db/app?user=me&password=hush&ssl=true"],
    note: "it is Xk3resolved",
    "api.token": "secret:env:TOKEN",
    "topology.workers": 2,
  });
  expect(view).toEqual({
    "db.password": '"***"',
    "storm.zookeeper.auth.payload": '"***"',
    "topology.environment": '{"AWS_SECRET_ACCESS_KEY":"***","DB_PASS":"***","LANG":"C"}',
    servers: '[{"url":"redis://me:***@cache:6379/0"},"jdbc:x://db/app?user=me&password=***&ssl=true"]',
    note: '"it is ***"',
    "api.token": '"secret:env:TOKEN"',
    "topology.workers": "2",
  });
  expect(maskedCommand(["tokenize.py", "en", "--password", "hush", "--api-key=hush"]).join(" ")).toBe(
    "tokenize.py en --password *** --api-key=***",
  );
});

test("so is a password in a header, or in JSON that is given as text", () => {
  const words = ["-H", "Authorization: Bearer hush", "-H", "X-Api-Key: hush", '{"password": "hu\\"sh", "user": "me"}'];
  expect(maskedCommand(words).join(" ")).toBe(
    '-H Authorization: Bearer *** -H X-Api-Key: *** {"password": "***", "user": "me"}',
  );
});

test("an option's secret is hidden after an equals sign as it is after a space", () => {
  const words = ["--secret-key=hush", "--access-key=hush", "--password=two words", "--lang=en"];
  expect(maskedCommand(words)).toEqual(["--secret-key=***", "--access-key=***", "--password=***", "--lang=en"]);
});
