import { isDeepStrictEqual } from 'node:util';
import type { Connection } from './connection.js';
import { type Info, parseInfo } from './info.js';
import { EXCERPT, type Excerpt } from './lua/info.js';

/** An ordinary change between two readings, or a passing fault, looks the same as a proxy does. */
const TRIES = 5;

/**
 * Reads INFO for one `Server`. That is 5 KB, and each provider needs it every second, so a script picks out the lines
 * that matter, and sends them only when they have changed. But a proxy may answer INFO itself, and a script would
 * then see something else. So:
 *
 * 1. The first reading is the whole INFO.
 * 2. The script is believed only if its first answer says the same in every field, the `run_id` among them.
 * 3. If it differs there, or ever fails, this starts over. After `TRIES` of those in a row, every reading is whole.
 */
export class InfoReader {
  #whole: Info | undefined;
  #triesLeft = TRIES;
  #known: { readonly digest: string; readonly info: Info } | undefined;

  /** Undefined where INFO is refused. */
  async read(connection: Connection): Promise<Info | undefined> {
    const usesScript = this.#triesLeft > 0 && Boolean(this.#whole?.runId);
    const excerpt = usesScript ? await this.#readExcerpt(connection) : undefined;
    if (excerpt) return excerpt;
    const text = await connection.callIfAllowed<string>('info');
    const info = text === undefined ? undefined : parseInfo(text);
    // Only now, so that a broken connection is not held against the script.
    if (usesScript) this.#triesLeft--;
    this.#whole = info;
    this.#known = undefined;
    return info;
  }

  async #readExcerpt(connection: Connection): Promise<Info | undefined> {
    const known = this.#known;
    const reply = await connection.run<Excerpt>(EXCERPT, [], [known?.digest ?? '']).catch(() => undefined);
    if (!Array.isArray(reply)) return undefined;
    const [uptime, digest, lines = ''] = reply;
    if (digest === undefined) return known && { ...known.info, uptime };
    const info = { ...parseInfo(lines), uptime };
    if (!known && !isDeepStrictEqual(info, { ...this.#whole, uptime })) return undefined;
    this.#known = { digest, info };
    this.#triesLeft = TRIES;
    return info;
  }
}
