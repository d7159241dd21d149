import { once } from 'node:events';
import http2 from 'node:http2';
import type { AddressInfo } from 'node:net';
import { Etcd3, type ITxnRequest } from 'etcd3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Http2Call, type Status } from '../src/http2-call.js';
import { decodeTxnReply, decodeWatchReply, encodeTxn, encodeWatchRequest } from '../src/messages.js';
import { times } from './support.js';

const pool = Reflect.get(new Etcd3({ hosts: '127.0.0.1:1' }), 'pool');
const stubOf = (service: string) => pool.withConnection(service, ({ client }) => client);
const [{ txn }, { watch }] = await Promise.all([stubOf('KV'), stubOf('Watch')]);

/** On both sides of each length of a varint, and of what a number can hold. */
const INTEGERS = [
  ...times(63, (bits) => [2n ** BigInt(bits) - 1n, 2n ** BigInt(bits)]).flat(),
  2n ** 53n + 1n,
  7587869134438213127n,
  2n ** 63n - 1n,
  -1n,
  -(2n ** 63n),
].map(String);
const key = Buffer.from('key');
const range_end = Buffer.from('kez');

describe("our codec agrees with the driver's", () => {
  const everyField = (integer: string, value: Buffer): ITxnRequest => ({
    compare: [
      { key, range_end, result: 'Equal', target: 'Create', create_revision: integer },
      { key, result: 'Greater', target: 'Version', version: integer },
      { key, result: 'Less', target: 'Mod', mod_revision: integer },
      { key, result: 'NotEqual', target: 'Value', value },
      { key, target: 'Lease', lease: integer },
    ],
    success: [
      {
        request_range: {
          key,
          range_end,
          limit: 1,
          revision: 2,
          sort_order: 'Descend',
          sort_target: 'Create',
        },
      },
      { request_range: { key, serializable: true, sort_order: 'Ascend', sort_target: 'Mod' } },
      { request_range: { keys_only: true, min_mod_revision: 3, max_mod_revision: 4 } },
      {
        request_range: {
          count_only: true,
          min_create_revision: 5,
          max_create_revision: Number(integer) % 2 ** 53,
        },
      },
      { request_put: { key, value, lease: integer, prev_kv: true } },
      { request_put: { key, ignore_value: true, ignore_lease: false } },
    ],
    failure: [{ request_txn: { success: [{ request_delete_range: { key, range_end, prev_kv: true } }] } }],
  });
  const header = { revision: '300', raft_term: '2' };
  const stored = (lease: string) => ({
    key,
    create_revision: '128',
    mod_revision: '70000',
    version: '3',
    value: Buffer.alloc(200, 'v'),
    lease,
  });

  test('on a transaction, byte for byte', () => {
    for (const [index, integer] of INTEGERS.entries()) {
      const request = everyField(integer, Buffer.alloc(index ** 2, 'v'));
      expect(encodeTxn(request).equals(txn.requestSerialize(request)), integer).toBe(true);
    }
  });

  test("on a transaction's reply, and passes over the fields that we do not read", () => {
    const reply = (unread: object) => ({
      header: { ...header, ...unread },
      succeeded: true,
      responses: [
        { response_range: { header, kvs: INTEGERS.map(stored), more: true, count: '129' } },
        {
          response_txn: {
            header,
            succeeded: false,
            responses: [{ response_delete_range: { deleted: '1' } }],
          },
        },
        'member_id' in unread ? { response_put: { header } } : {},
      ],
    });
    const bytes = txn.responseSerialize(reply({ cluster_id: '18446744073709551615', member_id: '9' }));
    expect(decodeTxnReply(bytes)).toEqual(reply({}));
    expect(() => decodeTxnReply(bytes.subarray(0, -1))).toThrow(/malformed/);
  });

  test("on a watch's requests", () => {
    const [key, range_end] = [Buffer.from('a'), Buffer.from('b')];
    for (const id of INTEGERS)
      for (const request of [
        { create_request: { key, watch_id: id } },
        { create_request: { key, range_end, start_revision: id, filters: [0], prev_kv: true, watch_id: 1 } },
        { cancel_request: { watch_id: id } },
      ])
        expect(watch.requestDeserialize(encodeWatchRequest(request))).toEqual(
          watch.requestDeserialize(watch.requestSerialize(request)),
        );
  });

  test("on a watch's reply", () => {
    const events = [{ kv: stored('0'), prev_kv: stored('1') }];
    for (const created of [true, false]) {
      const reply = { header, watch_id: '-1', created, canceled: !created, events };
      expect(decodeWatchReply(watch.responseSerialize({ ...reply, cancel_reason: 'why' }))).toEqual(reply);
    }
  });
});

describe('a call on the socket', () => {
  async function outcomeOf(serve: (stream: http2.ServerHttp2Stream) => unknown): Promise<[string[], Status]> {
    const server = http2.createServer().on('stream', (stream) => serve(stream.on('error', () => {})));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const session = http2.connect(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
    onTestFinished(() => {
      session.destroy();
      server.close();
    });
    const messages: string[] = [];
    return new Promise((resolve) =>
      new Http2Call(
        session.on('error', () => {}),
        { ':method': 'POST' },
        {
          onReceiveMessage: (message) => messages.push(`${message}`),
          onReceiveStatus: (status) => resolve([messages, status]),
        },
      ).sendLast(key),
    );
  }
  const body = Buffer.from('\0\0\0\0\x03one\0\0\0\0\0\0\0\0\0\x05three');

  test.each([1, 4, 7, 9, body.length])('finds each message in chunks of %i bytes', async (size) => {
    const outcome = await outcomeOf(async (stream) => {
      stream.respond({}, { waitForTrailers: true });
      stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': 0 }));
      for (let at = 0; at < body.length; at += size)
        await new Promise((written) => stream.write(body.subarray(at, at + size), written));
      stream.end();
    });
    expect(outcome).toEqual([['one', '', 'three'], { code: 0, details: '' }]);
  });

  const answer =
    (headers: http2.OutgoingHttpHeaders, content?: Buffer | string) => (stream: http2.ServerHttp2Stream) => {
      stream.respond(headers);
      stream.end(content);
    };

  test.each([
    [
      'a refusal',
      answer({ 'grpc-status': 8, 'grpc-message': '100%25 full' }),
      { code: 8, details: '100% full' },
    ],
    ["a proxy's refusal", answer({ ':status': 403 }, 'Forbidden'), { code: 7 }],
    ['a proxy with no member', answer({ ':status': 503 }, 'Try later'), { code: 14 }],
    ['a web page', answer({}, '<html></html>'), { code: 14 }],
    ['a reply with no status', answer({}, body), { code: 14 }],
    ['a reset', (stream: http2.ServerHttp2Stream) => stream.close(2), { code: 14 }],
    ['a broken connection', (stream: http2.ServerHttp2Stream) => stream.session?.destroy(), { code: 14 }],
  ])('fails on %s', async (_, serve, status) => {
    expect((await outcomeOf(serve))[1]).toMatchObject(status);
  });
});
