import { appendFile, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** A shop kept in two files, with the classic fault: it reads the stock, and writes it a moment later. */
export class Shop {
  readonly #stock: string;
  readonly #sales: string;

  constructor(folder: string) {
    this.#stock = join(folder, 'stock');
    this.#sales = join(folder, 'sales');
  }

  async restock(items: number): Promise<void> {
    await Promise.all([writeFile(this.#stock, String(items)), writeFile(this.#sales, '')]);
  }

  /** False once it is sold out. */
  async sellOne(): Promise<boolean> {
    const left = Number(await readFile(this.#stock, 'utf8'));
    if (left <= 0) return false;
    // The payment goes through.
    await sleep(2);
    const draft = `${this.#stock}.${process.pid}`;
    await writeFile(draft, String(left - 1));
    await rename(draft, this.#stock);
    await appendFile(this.#sales, 'x');
    return true;
  }

  async sold(): Promise<number> {
    return (await readFile(this.#sales)).length;
  }
}
