import type {
  ClientHttp2Session,
  ClientHttp2Stream,
  IncomingHttpHeaders,
  OutgoingHttpHeaders,
} from 'node:http2';
import querystring from 'node:querystring';

/** Before each message: a byte that is 0 unless it is compressed, and its length. */
const PREFIX = 5;
const UNAVAILABLE = 14;
/** gRPC's codes for the HTTP statuses with which a proxy refuses. Those are no outage. */
const REFUSALS: Record<string, number> = { 401: 16, 403: 7, 404: 12 };
/** HTTP/2's code for a stream that is no longer wanted. */
const CANCEL = 8;

/** How a gRPC call ended. Code 0 is success. */
export interface Status {
  readonly code: number;
  readonly details: string;
}

export interface CallListener {
  onReceiveMessage(message: Buffer): void;
  /** Called once, and last. */
  onReceiveStatus(status: Status): void;
}

const DROPPED: Status = { code: UNAVAILABLE, details: 'Connection dropped' };

/** A gRPC call as a plain HTTP/2 stream. If it ends with no status from the server, that is UNAVAILABLE. */
export class Http2Call {
  readonly #stream: ClientHttp2Stream;
  readonly #listener: CallListener;
  #status = DROPPED;
  #ended = false;
  /** What has come of the next message. Its prefix, or else its end, is `missing` bytes away. */
  #chunks: Buffer[] = [];
  #missing = PREFIX;

  constructor(session: ClientHttp2Session, headers: OutgoingHttpHeaders, listener: CallListener) {
    this.#listener = listener;
    // A refusal has its status in the headers, and a reply in the trailers.
    const readStatus = (fields: IncomingHttpHeaders): void => this.#readStatus(fields);
    const end = (): void => this.#end(this.#status);
    this.#stream = session
      .request(headers)
      .on('response', readStatus)
      .on('data', (chunk: Buffer) => this.#receive(chunk))
      .on('trailers', readStatus)
      .on('error', ({ message }) => this.#end({ code: UNAVAILABLE, details: message }))
      .on('end', end)
      .on('close', end);
  }

  /** The messages of one tick go in one write. */
  send(message: Buffer): void {
    this.#stream.cork();
    process.nextTick(() => this.#stream.uncork());
    this.#stream.write(withPrefix(message));
  }

  sendLast(message: Buffer): void {
    this.#stream.end(withPrefix(message));
  }

  cancel(): void {
    this.#stream.close(CANCEL);
  }

  #readStatus({
    'grpc-status': code,
    'grpc-message': text = '',
    ':status': http = '200',
  }: IncomingHttpHeaders): void {
    if (code !== undefined) this.#status = { code: Number(code), details: querystring.unescape(`${text}`) };
    else if (Number(http) !== 200) this.#fail(`Received HTTP status code ${http}`, REFUSALS[`${http}`]);
  }

  #receive(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#missing -= chunk.length;
    if (this.#missing > 0) return;
    // A copy, or a stored value would keep the socket's whole buffer alive.
    const bytes = Buffer.concat(this.#chunks);
    let start = 0;
    let end = PREFIX;
    while (end <= bytes.length && !this.#ended) {
      end += bytes.readUInt32BE(start + 1);
      if (bytes[start] !== 0) this.#fail('The reply is not a plain gRPC message');
      else if (end <= bytes.length) {
        this.#listener.onReceiveMessage(bytes.subarray(start + PREFIX, end));
        start = end;
        end += PREFIX;
      }
    }
    this.#chunks = start < bytes.length ? [bytes.subarray(start)] : [];
    this.#missing = end - bytes.length;
  }

  #fail(details: string, code = UNAVAILABLE): void {
    this.#end({ code, details });
    this.cancel();
  }

  #end(status: Status): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#listener.onReceiveStatus(status);
  }
}

function withPrefix(message: Buffer): Buffer {
  const framed = Buffer.allocUnsafe(PREFIX + message.length);
  framed[0] = 0;
  framed.writeUInt32BE(message.length, 1);
  framed.set(message, PREFIX);
  return framed;
}
