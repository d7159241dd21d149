// The few types of ZooKeeper's wire format: big-endian integers, and strings behind their length.

const SLAB = 64 * 1024;

/** Gathers frames in one buffer, so that all the requests of one tick cost one write and no copy. */
export class Writer {
  #buffer = Buffer.alloc(0);
  #start = 0;
  #end = 0;

  /** How many bytes there are to take. */
  get length(): number {
    return this.#end - this.#start;
  }

  int(value: number): this {
    this.#reserve(4);
    this.#end = this.#buffer.writeInt32BE(value, this.#end);
    return this;
  }

  flag(value: boolean): this {
    this.#reserve(1);
    this.#buffer[this.#end++] = value ? 1 : 0;
    return this;
  }

  text(value: string): this {
    this.#reserve(4 + 3 * value.length);
    const size = value === '' ? 0 : this.#buffer.write(value, this.#end + 4);
    this.#end = this.#buffer.writeInt32BE(size, this.#end) + size;
    return this;
  }

  /** Fills in the length of the frame that began with an `int` when `length` was `from`. */
  endFrame(from: number): void {
    this.#buffer.writeInt32BE(this.length - from - 4, this.#start + from);
  }

  take(): Buffer {
    const bytes = this.#buffer.subarray(this.#start, this.#end);
    this.#start = this.#end;
    return bytes;
  }

  #reserve(size: number): void {
    if (this.#end + size <= this.#buffer.length) return;
    const next = Buffer.allocUnsafe(Math.max(SLAB, 2 * this.length + size));
    this.#end = this.#buffer.copy(next, 0, this.#start, this.#end);
    this.#start = 0;
    this.#buffer = next;
  }
}

/** Reads one frame, and throws at its end. */
export class Reader {
  readonly #buffer: Buffer;
  readonly #end: number;
  #at: number;

  constructor(buffer: Buffer, start: number, end: number) {
    this.#buffer = buffer;
    this.#at = start;
    this.#end = end;
  }

  int(): number {
    return this.#buffer.readInt32BE(this.skip(4));
  }

  /** Exact up to 2^53. */
  long(): number {
    return this.int() * 2 ** 32 + (this.int() >>> 0);
  }

  bigint(): bigint {
    return this.#buffer.readBigInt64BE(this.skip(8));
  }

  flag(): boolean {
    return this.#buffer[this.skip(1)] !== 0;
  }

  /** A length of -1 stands for none. */
  text(): string {
    const size = Math.max(this.int(), 0);
    return this.#buffer.toString('utf8', this.skip(size), this.#at);
  }

  list<T>(item: () => T): T[] {
    const items: T[] = [];
    for (let left = this.int(); left > 0; left--) items.push(item());
    return items;
  }

  /** Returns where the skipped bytes start. */
  skip(size: number): number {
    const at = this.#at;
    if (at + size > this.#end) throw new Error('it is cut short');
    this.#at += size;
    return at;
  }
}
