import { checkFormat, chunks, decodeName, encodeName, quote, refused } from '@anylock/core/adapter';
import { type Connection, PIPELINE, pipelined } from './connection.js';
import { explain, NO_NODE, NODE_EXISTS } from './errors.js';
import { FORMAT, type Layout, parseFormat, ROOT_DATA } from './layout.js';
import { create, FOR_ANYONE, FOR_CREATOR, remove, succeeded } from './operations.js';
import type { Acl } from './records.js';

/**
 * Creates the namespace if it is missing, for its creator alone if that has credentials, and checks its format.
 * Returns the root's ACL, which every new node gets, so that an operator can let in a second user.
 */
export async function openNamespace(
  connection: Connection,
  layout: Layout,
  authenticated: boolean,
): Promise<Acl[]> {
  const { root } = layout;
  const read = () => Promise.all([connection.get(root), connection.acl(root)]);
  let [node, records] = await read();
  if (node === undefined) {
    await createNamespace(connection, layout, authenticated ? FOR_CREATOR : FOR_ANYONE);
    [node, records] = await read();
  }
  if (node === undefined || records === undefined) throw explain(NO_NODE, root);

  const format = parseFormat(node.data);
  if (format === undefined)
    throw refused(
      `The ZooKeeper node ${quote(root)} was not made by anylock. Remove it, or use another namespace.`,
    );
  checkFormat(format, FORMAT, `The locks under ${quote(root)} in ZooKeeper`);
  if (isHidden(records))
    throw refused(`This user may not read the ACL of ${quote(root)}. Grant it all rights (cdrwa) there.`);
  return records;
}

/** The server hides password hashes from a user who may not administer the node. */
export function isHidden(acl: readonly Acl[]): boolean {
  return acl.some(({ scheme, id }) => scheme === 'digest' && id.endsWith(':x'));
}

async function createNamespace(connection: Connection, layout: Layout, acl: readonly Acl[]): Promise<void> {
  let path = '';
  for (const segment of layout.chroot.split('/').slice(1)) {
    path += `/${segment}`;
    // Creating a node that exists still needs the right to create it.
    if (!(await connection.exists(path))) succeeded(await connection.write([create(path, acl)]), NODE_EXISTS);
  }
  const nodes = [create(layout.root, acl, ROOT_DATA), ...layout.fixed.map((fixed) => create(fixed, acl))];
  succeeded(await connection.write(nodes), NODE_EXISTS);
}

/** The names in these buckets that start with `prefix`, in order, a page at a time. */
export async function listNames(
  connection: Connection,
  buckets: readonly string[],
  prefix: string,
): Promise<Iterable<string[]>> {
  const start = encodeName(prefix);
  const nodes = (await Promise.all(buckets.map((bucket) => connection.children(bucket)))).flat();
  const names = nodes.filter((node) => node.startsWith(start)).sort();
  return chunks(names.map(decodeName), PIPELINE);
}

export async function purgeNamespace(connection: Connection, layout: Layout): Promise<void> {
  const removeChildren = async (parents: readonly string[]): Promise<void> => {
    const listed = await pipelined(parents, (parent) => connection.children(parent));
    const paths = listed.flatMap((nodes, index) => nodes.map((node) => `${parents[index]}/${node}`));
    if (paths.length > 0) await removeChildren(paths);
    await pipelined(paths, async (path) => succeeded(await connection.write([remove(path)]), NO_NODE));
  };
  await removeChildren([...layout.queueBuckets, ...layout.markBuckets]);
  // At one stroke, so that nobody finds half a namespace.
  const fixed = [layout.root, ...layout.fixed].reverse();
  succeeded(await connection.write(fixed.map((path) => remove(path))), NO_NODE);
}
