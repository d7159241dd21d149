import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import type { Readable } from 'node:stream';
import { program, type RedisNode } from '@anylock/testbed';

/** Gives the encoded reply to a command. Text is Latin-1, so that each character is a byte. */
type Handler = (command: string[]) => Promise<string>;
/** One way in which a server differs from Redis. */
export type Quirk = (command: string[], next: Handler) => Promise<string>;

function bulk(text: string): string {
  return `$${text.length}\r\n${text}\r\n`;
}

function encode(command: string[]): string {
  return `*${command.length}\r\n${command.map(bulk).join('')}`;
}

/** Where the RESP value that starts at `at` ends, or Infinity if it is not whole. Collects its bulk strings. */
function endOf(text: string, at: number, strings: string[]): number {
  let end = text.indexOf('\r\n', at) + 2;
  if (end < 2) return Infinity;
  const size = Number(text.slice(at + 1, end - 2));
  if (text[at] === '$' && size >= 0) {
    strings.push(text.slice(end, end + size));
    end += size + 2;
  }
  if (text[at] === '*') for (let left = size; left > 0; left--) end = endOf(text, end, strings);
  return end <= text.length ? end : Infinity;
}

async function* valuesOf(stream: Readable): AsyncGenerator<{ raw: string; strings: string[] }> {
  let text = '';
  for await (const chunk of stream.setEncoding('latin1')) {
    for (text += chunk; ; ) {
      const strings: string[] = [];
      const end = endOf(text, 0, strings);
      if (end === Infinity) break;
      yield { raw: text.slice(0, end), strings };
      text = text.slice(end);
    }
  }
}

/** A real Redis behind a proxy that gives it these quirks. It runs one command at a time, as Redis does. */
export async function imitate({ port }: RedisNode, ...quirks: Quirk[]) {
  const sockets = new Set<net.Socket>();
  let turn: Promise<unknown> = Promise.resolve();

  async function serve(client: net.Socket, upstream: net.Socket): Promise<void> {
    const replies = valuesOf(upstream);
    const forward: Handler = async (command) => {
      upstream.write(encode(command), 'latin1');
      return (await replies.next()).value.raw;
    };
    const handle = quirks.reduceRight<Handler>((next, quirk) => (command) => quirk(command, next), forward);
    const relayPushes = async (): Promise<void> => {
      for await (const { raw } of replies) client.write(raw, 'latin1');
    };
    let pushes: Promise<void> | undefined;
    for await (const { raw, strings } of valuesOf(client)) {
      if (strings[0] === 'subscribe') pushes ??= relayPushes().catch(() => {});
      if (pushes) upstream.write(raw, 'latin1');
      else {
        const reply = turn.then(() => handle(strings));
        turn = reply.catch(() => {});
        client.write(await reply, 'latin1');
      }
    }
  }

  const server = net.createServer({ noDelay: true }, (client) => {
    const pair = [client, net.connect({ port, host: '127.0.0.1', noDelay: true })] as const;
    for (const socket of pair) sockets.add(socket.on('error', () => {}));
    const hangUp = (): void => {
      for (const socket of pair) socket.destroy();
    };
    serve(...pair).then(hangUp, hangUp);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `redis://127.0.0.1:${(server.address() as net.AddressInfo).port}`,
    async [Symbol.asyncDispose](): Promise<void> {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

export function rewritesInfo(rewrite: (info: string) => string): Quirk {
  return async (command, next) => {
    const reply = await next(command);
    return command[0] === 'info' ? bulk(rewrite(reply.slice(reply.indexOf('\n') + 1, -2))) : reply;
  };
}

/** Redis Enterprise's standard hashing policy, by the rule in its manual. */
export const hashesGreedily: Quirk = async (command, next) => {
  const keys = command[0].startsWith('eval') ? command.slice(3, 3 + Number(command[2])) : [];
  const tags = new Set(keys.map((key) => /^.*\{(.*)\}/s.exec(key)?.[1] ?? key));
  return tags.size > 1 ? "-ERR CROSSSLOT Keys in request don't hash to the same slot\r\n" : next(command);
};

/** Runs scripts under a real Lua 5.4, and lets them touch only the keys that they declare, as Dragonfly does. */
export function runsLua54(): Quirk & Disposable {
  const lua = spawn(program('lua5.4'), [`${__dirname}/lua54.lua`], { stdio: ['pipe', 'pipe', 'inherit'] });
  const output = valuesOf(lua.stdout);
  const sources = new Map<string, string>();
  const quirk: Quirk = async (command, next) => {
    const [name, script, ...rest] = command;
    if (!name.startsWith('eval')) return next(command);
    if (name === 'eval') sources.set(createHash('sha1').update(script, 'latin1').digest('hex'), script);
    const source = name === 'eval' ? script : sources.get(script);
    if (source === undefined) return '-NOSCRIPT No matching script.\r\n';
    const declared = rest.slice(1, 1 + Number(rest[0]));
    for (let input = encode([source, ...rest]); ; ) {
      lua.stdin.write(input, 'latin1');
      const [kind, ...call] = (await output.next()).value.strings;
      if (kind === 'done') return call[0];
      const allowed = ['TIME', 'PUBLISH'].includes(call[0]) || declared.includes(call[1]);
      input = allowed ? await next(call) : '-script tried accessing undeclared key\r\n';
    }
  };
  return Object.assign(quirk, { [Symbol.dispose]: () => void lua.stdin.end() });
}
