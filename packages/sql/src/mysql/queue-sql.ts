import type { Change, ClaimRef, NewClaim, Renewal, Transfer } from '../database.js';
import { bucketsOf, text } from '../layout.js';
import { BUCKETS } from './schema.js';
import { hasNoHoldOff, holdOffEnd, isLapsedUnder, isUnder, LATEST_HOLD_OFF, NOW, SERVER } from './sql.js';

// The statements that write and read queues. Each function gives a list of them, to be sent as one packet.

/** What a provider's statements depend on. */
export interface Context {
  readonly namespace: string;
  readonly clientId: string;
  readonly ttl: number;
  readonly server: number;
  /** In ms since the epoch. */
  readonly lapsedBefore: number;
  /** The tables have the columns that 0.1.0 lacked. */
  readonly upgraded: boolean;
  readonly product: Product;
}

export type Product = 'mysql' | 'mariadb' | 'vitess';

/** With few live rows, the optimizer would rather scan the table, and with it every deleted row not yet purged. */
const CLAIMS = 'anylock_claims FORCE INDEX (PRIMARY)';
/** How many rows ahead of a claim are left out of a fold. */
const NEAR = 8;
const ABOVE_ALL_TOKENS = Number.MAX_SAFE_INTEGER;
/** From this many adds, one more statement costs less than a subquery for each. */
const MANY_ADDS = 4;

/**
 * A lone release, whose count says whether the claim was live. A lapsed one is left to be pruned. The expression
 * `meanwhile` is evaluated once a live row is locked, and has no bearing on it.
 */
export function withdrawOne(claim: ClaimRef, meanwhile?: string): string {
  // With no column in it, MySQL would evaluate it while planning.
  const always = meanwhile === undefined ? '' : ` AND COALESCE(${meanwhile}, LENGTH(id)) >= 0`;
  return `DELETE FROM anylock_claims WHERE ${isClaim(claim)} AND expires > ${NOW}${always}`;
}

/** Waits until any write of this row that is under way can be seen. It reads nothing that a grant could rest on. */
export function awaitWrite(claim: ClaimRef): string {
  return `DO (SELECT 0 FROM anylock_claims WHERE ${isClaim(claim)} LOCK IN SHARE MODE)`;
}

/**
 * `removedAt` is the place of the statement that gives the withdrawn ids, each with whether it was live. After the
 * last add's token, `spare` more are drawn and left unused.
 */
export function change(
  { withdrawals, prune, adds }: Change,
  context: Context,
  spare: number,
): { statements: string[]; removedAt: number } {
  const statements: string[] = [];
  const withdrawn = withdrawals.length > 0 ? [areClaims(withdrawals, context)] : [];
  const report = `id, expires > ${NOW} AS live`;
  const returning = withdrawn.length > 0 && context.product === 'mariadb';
  if (withdrawn.length > 0 && !returning)
    statements.push(`SELECT ${report} FROM ${CLAIMS} WHERE ${withdrawn}`);
  const draw = adds.length > 0 ? drawTokens(adds, context, spare) : undefined;
  if (draw) statements.push('BEGIN', ...draw.statements);
  const removedAt = returning ? statements.length : 0;
  // One statement locks its rows in key order, as a renewal does, so the two cannot deadlock.
  const unwanted = prune.length > 0 ? [...withdrawn, isLapsedUnder(prune, context.lapsedBefore)] : withdrawn;
  const remove = `DELETE FROM anylock_claims WHERE ${unwanted.join(' OR ')}`;
  if (unwanted.length > 0) statements.push(returning ? `${byIndex(remove)} RETURNING ${report}` : remove);
  if (draw) statements.push(...insert(adds, draw, context), 'COMMIT');
  return { statements, removedAt };
}

/** MariaDB's DELETE takes no index hint, but safe mode rules out a scan. With a limit, that mode refuses nothing. */
function byIndex(remove: string): string {
  return `/*M! SET STATEMENT sql_safe_updates = 1 FOR */ ${remove} LIMIT ${Number.MAX_SAFE_INTEGER}`;
}

interface Draw {
  readonly statements: string[];
  readonly expires: string;
  /** If a bucket's row is missing, nothing was locked. A token is then null, and the packet fails. */
  token(add: NewClaim, index: number): string;
}

/** Locks the buckets, and draws enough tokens from each. The clock is a floor, for after a loss of data. */
function drawTokens(adds: readonly NewClaim[], { ttl, product }: Context, spare: number): Draw {
  const buckets = bucketsOf(
    adds.map(({ key }) => key),
    BUCKETS,
  );
  const theirs = `bucket IN (${buckets})`;
  const count = adds.length + spare;
  // Vitess keeps variables itself, and cannot select into them.
  if (adds.length >= MANY_ADDS && product !== 'vitess') {
    return {
      statements: [
        `SELECT IF(COUNT(*) = ${buckets.length}, GREATEST(MAX(counter), ${NOW}), NULL), ${endOf(ttl)}
          INTO @drawn, @expires FROM anylock_buckets FORCE INDEX (PRIMARY) WHERE ${theirs} FOR UPDATE`,
        `UPDATE anylock_buckets SET counter = @drawn + ${count} WHERE ${theirs}`,
      ],
      expires: '@expires',
      token: (_, index) => `@drawn + ${index + 1}`,
    };
  }
  return {
    statements: [`UPDATE anylock_buckets SET counter = GREATEST(counter, ${NOW}) + ${count} WHERE ${theirs}`],
    expires: endOf(ttl),
    token: ({ key }, index) =>
      `(SELECT counter FROM anylock_buckets WHERE bucket = ${bucketOf(key)}) - ${count - 1 - index}`,
  };
}

/** Adds that share a statement. */
interface Run {
  readonly first: NewClaim;
  readonly keys: Set<string>;
  readonly rows: [NewClaim, string][];
}

function insert(adds: readonly NewClaim[], { expires, token }: Draw, context: Context): string[] {
  const detailed = adds.some(hasDetails);
  const runs: Run[] = [];
  adds.forEach((add, index) => {
    const last = runs.at(-1);
    const run = last && mayJoin(last, add) ? last : { first: add, keys: new Set<string>(), rows: [] };
    if (run !== last) runs.push(run);
    run.keys.add(add.key);
    run.rows.push([add, token(add, index)]);
  });
  return runs.map(({ first, keys, rows }) => {
    const values = rows.map(([add, drawn]) => valuesOf(add, drawn, expires, detailed));
    const source = first.queue
      ? `VALUES (${values.map((row) => row.join()).join('),(')})`
      : admittedAmong(values, first, keys.size > 1, context);
    return `INSERT INTO anylock_claims (${columnsOf(detailed)}) ${source}
      ON DUPLICATE KEY UPDATE anylock_claims.expires = GREATEST(anylock_claims.expires, ${expires})`;
  });
}

/**
 * Claims that queue go in together. A statement does not see its own rows, so tries do only if they are alike, and
 * are all for one key or each for another. Other providers' adds wait for a batch, and a statement for each is slow.
 */
function mayJoin({ first, keys, rows }: Run, add: NewClaim): boolean {
  if (first.queue || add.queue) return first.queue && add.queue;
  if ((['capacity', 'permits', 'weight'] as const).some((field) => first[field] !== add[field])) return false;
  return keys.size === (keys.has(add.key) ? 1 : rows.length);
}

/** The rule of admission, for tries that are alike. One that was sent before passes too, so that its lease starts afresh. */
function admittedAmong(rows: unknown[][], like: NewClaim, keysDiffer: boolean, context: Context): string {
  const limit = like.permits ?? like.capacity;
  const [taken, room] = [
    `COALESCE(SUM(${weightIn(context)}), 0)`,
    `COALESCE(MIN(${permitsIn(context)}), ${limit})`,
  ];
  const fits = (place: string, before = 'taken', least = 'room'): string =>
    `${before} + ${place} * ${like.weight ?? 1} <= LEAST(${least}, ${limit})`;
  const ahead = (more: string): string =>
    `(SELECT ${taken} AS taken, ${room} AS room${more} FROM ${CLAIMS} WHERE name = ${text(like.key)}) AS ahead`;
  const [first = []] = rows;
  if (rows.length === 1)
    return `SELECT ${first} FROM ${ahead(`, SUM(id = ${text(like.id)}) AS resent`)} WHERE ${fits('1')} OR resent > 0`;
  const tries = rows.map(
    (row, index) => `SELECT ${index + 1} AS place, ${row.map((value, at) => `${value} AS c${at}`)}`,
  );
  const select = `SELECT ${first.map((_, at) => `c${at}`)} FROM (${tries.join(' UNION ALL ')}) AS tries`;
  const [key, id] = ['c0', 'c1'].map((column) => `CONVERT(${column} USING ascii) COLLATE ascii_bin`);
  if (keysDiffer)
    return `${select} WHERE (SELECT ${fits('1', taken, room)} OR SUM(ahead.id = ${id}) > 0
      FROM anylock_claims AS ahead FORCE INDEX (PRIMARY) WHERE ahead.name = ${key})`;
  return `${select} CROSS JOIN ${ahead('')} WHERE ${fits('place')} OR EXISTS (
    SELECT 1 FROM anylock_claims AS sent WHERE sent.name = ${text(like.key)} AND sent.id = ${id})`;
}

/** Adds a claim with a token that was drawn before, if no other has been drawn since. Its count says whether it did. */
export function addReserved(add: NewClaim, token: number, counter: number, context: Context): string {
  const detailed = hasDetails(add);
  return `INSERT INTO anylock_claims (${columnsOf(detailed)})
    SELECT ${valuesOf(add, String(token), endOf(context.ttl), detailed)} FROM anylock_buckets
    WHERE bucket = ${bucketOf(add.key)} AND counter = ${counter} AND ${SERVER} = ${context.server} FOR UPDATE`;
}

/** A read must follow: a claim that it finds live was live for the update too, and has been extended. */
export function renew(claims: readonly Renewal[], { ttl }: Context): string {
  return `UPDATE anylock_claims SET expires = GREATEST(expires, ${endOf(ttl)}) WHERE ${areLive(claims)}`;
}

/** Gives last one row if the claim has its new id. Readers see the row under one id or the other, never neither. */
export function transfer(step: Transfer, context: Context): string[] {
  const { to, owner, ms, adopting } = step;
  const update = `
    UPDATE anylock_claims
    SET id = ${text(to)}, owner = ${text(owner)}, expires = ${endOf(ms)}, detached = ${adopting ? 'NULL' : LATEST_HOLD_OFF}
    WHERE ${areLive([step])} AND ${SERVER} = ${context.server}${adopting ? ` AND detached = ${LATEST_HOLD_OFF}` : ''}`;
  const removeStale = `
    DELETE FROM anylock_claims
    WHERE ${isClaim(step)} AND token = ${step.token} AND detached <> ${LATEST_HOLD_OFF}`;
  return [update, ...(adopting ? [removeStale] : []), peek([{ ...step, id: to }], context)];
}

/** The id of each that is live, and the hold-off. */
export function peek(claims: readonly Renewal[], context: Context): string {
  return `SELECT id, ${holdOff(context)} FROM ${CLAIMS} WHERE ${areLive(claims)}`;
}

/** Rows of name, id, token, permits, µs left, weight and hold-off. With a `limit`, some may be missing. */
export function queues(keys: readonly string[], context: Context, limit?: number): string {
  return `SELECT name, ${rowOf(context)} FROM ${CLAIMS} WHERE ${isUnder(keys)}${limit ? ` LIMIT ${limit}` : ''}`;
}

/** As `queues`, but only the claim and the `NEAR` ahead, last first. In place of the name: how many rows go up to it. */
export function nearest(claim: Renewal, context: Context): string {
  const token = claim.token || `(SELECT token FROM anylock_claims WHERE ${isClaim(claim)})`;
  const upTo = `FROM ${CLAIMS} WHERE name = ${text(claim.key)} AND token <= ${token}`;
  return `SELECT (SELECT COUNT(*) ${upTo}) AS n, ${rowOf(context)} ${upTo} ORDER BY token DESC LIMIT ${NEAR + 1}`;
}

/**
 * Gives 1 if the claim is live, no other row is ahead of it, and this is the known server with no hold-off.
 * Gives null only if no other row is ahead of it.
 */
export function isFirst({ key, id, token }: Renewal, { namespace, server }: Context): string {
  const isOurs = `id = ${text(id)} AND token = ${token} AND expires > ${NOW}`;
  return `SELECT MIN(${isOurs}) AND ${hasNoHoldOff(namespace, server)} AS f
    FROM ${CLAIMS} WHERE name = ${text(key)} AND token <= ${token}`;
}

function rowOf(context: Context): string {
  return `id, token, ${permitsIn(context)} AS p, expires - ${NOW} AS l, ${context.upgraded ? 'weight' : 1}, ${holdOff(context)}`;
}

/** As `queues`, but only the rows of `ids`, and none unless the whole queue is admitted. */
export function ifAllAdmitted(key: string, ids: readonly string[], context: Context): string {
  const fits = `SUM(${weightIn(context)}) <= MIN(${permitsIn(context)})`;
  return `${queues([key], context)} AND id IN (${ids.map(text)})
    AND (SELECT ${fits} FROM ${CLAIMS} WHERE name = ${text(key)})`;
}

export function longQueues(keys: readonly string[], length: number): string {
  return `SELECT name FROM ${CLAIMS} WHERE ${isUnder(keys)} GROUP BY name HAVING COUNT(*) > ${length}`;
}

/**
 * As `queues`, but only as far as the last of `ids`, or of this provider's claims. The live rows that are well ahead
 * of the first come as one, with token 0. Before the hold-off comes how many claims a row stands for.
 */
export function foldedQueue(key: string, ids: readonly string[] | undefined, context: Context): string {
  const queue = `${CLAIMS} WHERE name = ${text(key)}`;
  const { clientId } = context;
  const ours = ids ? `id IN (${["''", ...ids.map(text)]})` : `id > '${clientId}-' AND id < '${clientId}.'`;
  const edge = (end: string): string =>
    `COALESCE((SELECT ${end}(token) FROM ${queue} AND ${ours}), ${ABOVE_ALL_TOKENS})`;
  const near = `(SELECT token FROM ${queue} AND token < ${edge('MIN')} ORDER BY token DESC LIMIT ${NEAR - 1}, 1)`;
  return `
    SELECT ${text(key)} AS k, MAX(id), IF(token < ${near} AND expires > ${NOW}, 0, token) AS place,
      MIN(${permitsIn(context)}) AS p, MIN(expires) - ${NOW} AS l, SUM(${weightIn(context)}) AS w, COUNT(*) AS n,
      ${holdOff(context)}
    FROM ${queue} AND token <= ${edge('MAX')} GROUP BY place`;
}

/** The µs left of the hold-off, or null if this is not `server`, as can happen behind a proxy. */
function holdOff({ namespace, server }: Context): string {
  return `${holdOffEnd(namespace, server)} - ${NOW} AS h`;
}

const endOf = (ms: number): string => `${NOW} + ${Math.ceil(ms * 1000)}`;

const bucketOf = (key: string): string => bucketsOf([key], BUCKETS).join();

// Seen without the newer columns, a weighted claim has a capacity of 1, and so keeps everyone out.
const permitsIn = ({ upgraded }: Context): string => (upgraded ? 'COALESCE(permits, capacity)' : 'capacity');
const weightIn = ({ upgraded }: Context): string => (upgraded ? 'COALESCE(weight, 1)' : '1');

const hasDetails = ({ weight, label }: NewClaim): boolean => weight !== null || label !== null;

function columnsOf(detailed: boolean): string {
  return `name, id, token, mode, capacity, owner, since, expires${detailed ? ', permits, weight, label' : ''}`;
}

function valuesOf(add: NewClaim, token: string, expires: string, detailed: boolean): unknown[] {
  const { key, id, mode, capacity, owner, since, permits, weight, label } = add;
  const values = [text(key), text(id), token, `'${mode}'`, capacity, text(owner), since, expires];
  if (detailed) values.push(permits ?? 'NULL', weight ?? 'NULL', label === null ? 'NULL' : text(label));
  return values;
}

function isClaim({ key, id }: ClaimRef): string {
  return `(name = ${text(key)} AND id = ${text(id)})`;
}

/** MariaDB plans a list of pairs faster. */
function areClaims(claims: readonly ClaimRef[], { product }: Context): string {
  if (product !== 'mariadb') return claims.map(isClaim).join(' OR ');
  return `(name, id) IN (${claims.map(({ key, id }) => `(${text(key)},${text(id)})`)})`;
}

function areLive(claims: readonly Renewal[]): string {
  const each = claims.map((claim) => `(${isClaim(claim)} AND token = ${claim.token})`);
  return `(${each.join(' OR ')}) AND expires > ${NOW}`;
}
