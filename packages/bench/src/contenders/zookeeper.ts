import { once } from 'node:events';
import { formatAddress, parseLockUrl } from '@anylock/core/adapter';
import { CreateMode, createClient, Exception } from 'node-zookeeper-client';
import { type Opener, TTL } from './contender.js';

function call<T>(send: (done: (error: unknown, value?: T) => void) => void): Promise<T> {
  return new Promise((resolve, reject) =>
    send((error, value) => (error ? reject(error) : resolve(value as T))),
  );
}

function unless(code: number): (error: unknown) => undefined {
  return (error) => {
    if ((error as Exception).code !== code) throw error;
  };
}

/** The lock recipe of ZooKeeper's manual. Like the manual's, it leaves each name's parent node behind. */
export const recipe: Opener = async (url) => {
  const client = createClient(parseLockUrl(url).hosts.map(formatAddress).join(), { sessionTimeout: TTL });
  client.connect();
  await once(client, 'connected');
  const create = (path: string, mode: number): Promise<string> =>
    call((done) => client.create(path, mode, done));
  await create('/recipe', CreateMode.PERSISTENT).catch(unless(Exception.NODE_EXISTS));

  const enqueue = async (parent: string): Promise<string> => {
    const path = await create(`${parent}/lock-`, CreateMode.EPHEMERAL_SEQUENTIAL).catch(
      unless(Exception.NO_NODE),
    );
    if (path) return path;
    await create(parent, CreateMode.PERSISTENT).catch(unless(Exception.NODE_EXISTS));
    return enqueue(parent);
  };

  const awaitTurn = async (parent: string, node: string): Promise<void> => {
    for (;;) {
      const children = (await call<string[]>((done) => client.getChildren(parent, done))).sort();
      const before = children[children.indexOf(node) - 1];
      if (before === undefined) return;
      await call((done) =>
        client.exists(
          `${parent}/${before}`,
          () => done(null),
          (error, stat) => (error || !stat) && done(error),
        ),
      );
    }
  };

  return {
    async cycle(name, work) {
      const parent = `/recipe/${name}`;
      const path = await enqueue(parent);
      await awaitTurn(parent, path.slice(parent.length + 1));
      if (work) await work();
      await call((done) => client.remove(path, -1, done));
    },
  };
};
