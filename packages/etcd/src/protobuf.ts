// Protocol Buffers' wire format, as far as `messages` needs it.

const VARINT = 0;
const FIXED_64 = 1;
const DELIMITED = 2;
const FIXED_32 = 5;

/** Writes from the last byte to the first, so that a nested message's length is known when it is due. */
export class Writer {
  #buffer = Buffer.allocUnsafe(512);
  #start = this.#buffer.length;

  get written(): Buffer {
    return this.#buffer.subarray(this.#start);
  }

  /** An `int64`, a `bool` or an enum. Like the other kinds of field, it is left out if undefined. */
  integer(field: number, value: number | string | boolean | undefined): void {
    if (value === undefined) return;
    const number = Number(value);
    if (Number.isSafeInteger(number) && number >= 0) this.#varint(number);
    else this.#longVarint(BigInt.asUintN(64, BigInt(value)));
    this.#varint(field * 8 + VARINT);
  }

  bytes(field: number, value: Buffer | undefined): void {
    if (value === undefined) return;
    this.#reserve(value.length);
    this.#buffer.set(value, this.#start);
    this.#varint(value.length);
    this.#varint(field * 8 + DELIMITED);
  }

  message<T>(field: number, value: T | undefined, write: (to: Writer, value: T) => void): void {
    if (value === undefined) return;
    const before = this.#buffer.length - this.#start;
    write(this, value);
    this.#varint(this.#buffer.length - this.#start - before);
    this.#varint(field * 8 + DELIMITED);
  }

  messages<T>(field: number, values: readonly T[] | undefined, write: (to: Writer, value: T) => void): void {
    if (values === undefined) return;
    for (let index = values.length - 1; index >= 0; index--) this.message(field, values[index], write);
  }

  #varint(value: number): void {
    let size = 1;
    for (let limit = 128; value >= limit; limit *= 128) size++;
    this.#reserve(size);
    let at = this.#start;
    let rest = value;
    for (; rest >= 128; rest = Math.floor(rest / 128)) this.#buffer[at++] = (rest & 127) | 128;
    this.#buffer[at] = rest;
  }

  /** For a value of over 35 bits: what is above those, and before it five bytes that each say that more follows. */
  #longVarint(value: bigint): void {
    this.#varint(Number(value >> 35n));
    this.#reserve(5);
    let rest = Number(BigInt.asUintN(35, value));
    for (let index = 0; index < 5; index++, rest = Math.floor(rest / 128))
      this.#buffer[this.#start + index] = (rest & 127) | 128;
  }

  #reserve(size: number): void {
    if (size > this.#start) {
      const { written } = this;
      this.#buffer = Buffer.allocUnsafe(4 * written.length + size);
      this.#start = this.#buffer.length - written.length;
      this.#buffer.set(written, this.#start);
    }
    this.#start -= size;
  }
}

/** Steps through the fields of a message. Each must be read or skipped before the next. */
export class Reader {
  /** The number of the field that is to be read. */
  field = 0;
  readonly #buffer: Buffer;
  #wireType = VARINT;
  #at = 0;
  /** Of the innermost message. */
  #end: number;

  constructor(buffer: Buffer) {
    this.#buffer = buffer;
    this.#end = buffer.length;
  }

  next(): boolean {
    if (this.#at === this.#end) return false;
    const tag = this.#varint();
    this.field = tag >>> 3;
    this.#wireType = tag & 7;
    return true;
  }

  /** In decimal, since a lease's id is too large for a number. */
  int64(): string {
    const from = this.#at;
    const rounded = this.#varint();
    if (Number.isSafeInteger(rounded)) return `${rounded}`;
    const [low, high] = [this.#sum(from, from + 5), this.#sum(from + 5, this.#at)];
    return `${BigInt.asIntN(64, (BigInt(high) << 35n) | BigInt(low))}`;
  }

  bool(): boolean {
    return this.#varint() !== 0;
  }

  bytes(): Buffer {
    const from = this.#pass(this.#varint());
    return this.#buffer.subarray(from, this.#at);
  }

  message<T>(read: (from: Reader) => T): T {
    const outerEnd = this.#end;
    const from = this.#pass(this.#varint());
    this.#end = this.#at;
    this.#at = from;
    const value = read(this);
    this.#end = outerEnd;
    return value;
  }

  skip(): void {
    if (this.#wireType === VARINT) this.#varint();
    else if (this.#wireType === DELIMITED) this.#pass(this.#varint());
    else if (this.#wireType === FIXED_64) this.#pass(8);
    else if (this.#wireType === FIXED_32) this.#pass(4);
    else throw malformed();
  }

  #varint(): number {
    for (let value = 0, scale = 1; this.#at < this.#end; scale *= 128) {
      const byte = this.#buffer[this.#at++] ?? 0;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw malformed();
  }

  /** The value of some of a varint's bytes. */
  #sum(from: number, to: number): number {
    let value = 0;
    for (let at = to - 1; at >= from; at--) value = value * 128 + ((this.#buffer[at] ?? 0) & 127);
    return value;
  }

  /** Returns where those bytes start. */
  #pass(size: number): number {
    const from = this.#at;
    if (!(size <= this.#end - from)) throw malformed();
    this.#at += size;
    return from;
  }
}

function malformed(): Error {
  return new Error('etcd sent a malformed message');
}
