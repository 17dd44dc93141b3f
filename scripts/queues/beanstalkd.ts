import { Buffer } from "node:buffer";
import { connect } from "node:net";
import { startServer } from "../server-process.ts";
import { beanstalkdPath, installTools } from "../tools.ts";

/** Its binlog keeps every job that it has answered for, through a SIGKILL too. */
export async function startBeanstalkd(folder: string) {
  installTools("beanstalkd");
  const server = await startServer(beanstalkdPath, folder, (port) => ["-l", "127.0.0.1", "-p", port, "-b", "."]);
  return { ...server, url: `beanstalk://127.0.0.1:${server.port}` };
}

/** Sends commands as any other client would, and gives the replies. */
export async function askBeanstalkd(url: string, ...commands: readonly string[]): Promise<string> {
  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  socket.write([...commands, "quit\r\n"].join("\r\n"));
  return Buffer.concat(await socket.toArray()).toString();
}

export async function putJobs(url: string, tube: string, bodies: readonly string[], ttr = 60): Promise<void> {
  for (let from = 0; from < bodies.length; from += 1000) {
    const puts = bodies.slice(from, from + 1000).map((body) => `put 7 0 ${ttr} ${Buffer.byteLength(body)}\r\n${body}`);
    const replies = await askBeanstalkd(url, `use ${tube}`, ...puts);
    if (replies.match(/^INSERTED/gm)?.length !== puts.length) throw new Error(`beanstalkd said: ${replies}`);
  }
}
