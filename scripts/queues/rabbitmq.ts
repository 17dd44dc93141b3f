import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { freePort } from "../../test/support/free-port.ts";
import { startServer } from "../server-process.ts";
import { installTools, rabbitLibDir } from "../tools.ts";

const LOOPBACK_ONLY = "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}";

/** `settings` are lines of rabbitmq.conf. The path of `folder` must have no spaces. */
export async function startRabbit(folder: string, settings: readonly string[] = []) {
  installTools("rabbitmq");
  const [erlangBin, rabbitBin] = [join(rabbitLibDir, "erlang/bin"), join(rabbitLibDir, "rabbitmq/bin")];
  const epmd = await startServer(join(erlangBin, "epmd"), folder, (port) => ["-address", "127.0.0.1", "-port", port]);
  const port = await freePort();
  writeFileSync(join(folder, "rabbitmq.conf"), [`listeners.tcp.1 = 127.0.0.1:${port}`, ...settings, ""].join("\n"));
  writeFileSync(join(folder, "plugins"), "[].");
  writeFileSync(join(folder, "env.conf"), "");
  const env = {
    HOME: folder,
    PATH: erlangBin + delimiter + process.env.PATH,
    ERL_EPMD_PORT: String(epmd.port),
    ERL_EPMD_ADDRESS: "127.0.0.1",
    // Schedulers that spin make it many times slower on a busy machine.
    ERL_FLAGS: "+sbwt none +sbwtdcpu none +sbwtdio none",
    RABBITMQ_NODENAME: "test@localhost",
    RABBITMQ_DIST_PORT: String(await freePort()),
    RABBITMQ_CONF_ENV_FILE: join(folder, "env.conf"),
    RABBITMQ_CONFIG_FILE: join(folder, "rabbitmq.conf"),
    RABBITMQ_ENABLED_PLUGINS_FILE: join(folder, "plugins"),
    RABBITMQ_MNESIA_BASE: join(folder, "data"),
    RABBITMQ_LOG_BASE: join(folder, "log"),
    RABBITMQ_LOGS: "-",
    // With this the script becomes the server, so a signal reaches it.
    RABBITMQ_ALLOW_INPUT: "true",
    // Ack timeouts are looked for at each tick.
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: `-noinput ${LOOPBACK_ONLY} -rabbit channel_tick_interval 1000`,
    RABBITMQ_CTL_ERL_ARGS: LOOPBACK_ONLY,
  };
  const server = await startServer(join(rabbitBin, "rabbitmq-server"), folder, () => [], { env, port }).catch((error) =>
    epmd.kill().then(() => Promise.reject(error)),
  );
  return {
    ...server,
    url: `amqp://127.0.0.1:${port}`,
    stop: () => server.kill().then(epmd.kill),
    control: (...args: string[]) =>
      promisify(execFile)(join(rabbitBin, "rabbitmqctl"), args, { env: { ...process.env, ...env } }),
  };
}
