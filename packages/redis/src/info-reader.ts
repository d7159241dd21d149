import { isDeepStrictEqual } from 'node:util';
import type { Connection } from './connection.js';
import { type Info, parseInfo } from './info.js';
import { EXCERPT, type Excerpt } from './lua/info.js';

/**
 * Reads INFO for one `Server`. That is 5 KB, and each provider needs it every second, so a script picks out the lines
 * that matter, and sends them only when they have changed. But a proxy may answer INFO itself, and a script would
 * then see something else. So:
 *
 * 1. The first reading is the whole INFO.
 * 2. The script is believed only if its first answer says the same in every field, the `run_id` among them.
 * 3. Once it has differed there, or has failed, every reading is the whole INFO.
 */
export class InfoReader {
  #first: Info | undefined;
  #usesScript = false;
  #known: { readonly digest: string; readonly info: Info } | undefined;

  /** Undefined where INFO is refused. */
  async read(connection: Connection): Promise<Info | undefined> {
    const excerpt = this.#usesScript ? await this.#readExcerpt(connection) : undefined;
    if (excerpt) return excerpt;
    const text = await connection.callIfAllowed<string>('info');
    const info = text === undefined ? undefined : parseInfo(text);
    // Only now, so that a broken connection is not held against the script.
    this.#usesScript = this.#first === undefined && Boolean(info?.runId);
    this.#first ??= info;
    return info;
  }

  async #readExcerpt(connection: Connection): Promise<Info | undefined> {
    const known = this.#known;
    const reply = await connection.run<Excerpt>(EXCERPT, [], [known?.digest ?? '']).catch(() => undefined);
    if (!Array.isArray(reply)) return undefined;
    const [uptime, digest, lines = ''] = reply;
    if (digest === undefined) return known && { ...known.info, uptime };
    const info = { ...parseInfo(lines), uptime };
    if (!known && !isDeepStrictEqual(info, { ...this.#first, uptime })) return undefined;
    this.#known = { digest, info };
    return info;
  }
}
